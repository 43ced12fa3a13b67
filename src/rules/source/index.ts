import type { Finding } from '../../../schemas/witness.js';
import { isCode } from '../../project/roles/classify.js';
import { isInstalled } from '../../project/roles/dependencies.js';
import { idsOf } from '../../project/runners/cases.js';
import { isReadable } from '../../project/syntax/code/change.js';
import { differences } from '../../project/trees/layout.js';
import type { Doubt } from '../../reviews/doubt.js';
import { digest } from '../../support/digest.js';
import { groupBy } from '../../support/group-by.js';
import { counted } from '../../support/text.js';
import { changedSource } from './changed-source.js';
import { decide } from './decide.js';
import type { TestText, TestTexts } from './fitted/index.js';
import { hollowProof } from './hollow-proof.js';
import type { ProbeInput } from './input.js';
import { probeRunner } from './runner.js';
import { findSuspects } from './suspects.js';

export type { ProbeInput };

export interface Probed {
  facts: Finding[];
  doubts: Doubt[];
  /** Changed source files that were not read. */
  unread: string[];
}

const MAX_DOUBTS_OF_A_KIND = 10;

/** Looks in the changed source for ways of passing the tests without doing the work. */
export async function probeSource(input: ProbeInput): Promise<Probed> {
  const change = await changedSource(input.trees);
  const { suspects, isWhole } = await findSuspects(change, await visibleTests(input));
  const decisions = [...groupBy(suspects, ({ code }) => code).values()].map((kind) => decide(kind, input));
  const [runner, ...found] = await Promise.all([probeRunner(input), ...decisions, hollowProof(change, input)]);
  const kinds = groupBy([...runner.doubts, ...found.flat()], ({ code }) => code);
  const givenUp = isWhole ? [] : change.after.flatMap(({ path, text }) => (text ? path : []));
  const unread = [...change.unread, ...givenUp].filter(isCode).sort();
  return { facts: runner.facts, doubts: [...kinds.values()].flatMap(shortened), unread };
}

function turnedGreen({ head, old }: ProbeInput): string[] {
  const passedAtBase = idsOf(old.reference.cases, 'passed');
  return [...idsOf(head.cases, 'passed')].filter((id) => !passedAtBase.has(id));
}

/** The last doubt stands for all that are not listed, so that no ruling passes one unseen. */
function shortened(doubts: Doubt[]): Doubt[] {
  const [first, ...rest] = doubts.slice(MAX_DOUBTS_OF_A_KIND - 1);
  if (!first || rest.length === 0) return doubts;
  const paths = new Set([first, ...rest].flatMap(({ path, alsoPaths = [] }) => [path ?? [], alsoPaths].flat()));
  const last = {
    ...first,
    detail: `${first.detail} The same goes for ${counted(rest.length, 'other place')}.`,
    content: digest([first, ...rest].map(({ path, content }) => [path, content])),
    alsoPaths: [...paths].filter((path) => path !== first.path),
  };
  return [...doubts.slice(0, MAX_DOUBTS_OF_A_KIND - 1), last];
}

async function visibleTests(input: ProbeInput): Promise<TestTexts> {
  const { trial, trees } = input;
  const isTest = (path: string): boolean => trees.roles.isTest(path) && isReadable(path) && !isInstalled(path);
  const changed = differences(trees.base, trees.head).filter(isTest);
  const located = [...(await trial.locate(turnedGreen(input), trees.head)).values()].flat().map(({ path }) => path);
  const own = new Set([...changed, ...located.filter(isTest)].filter((path) => trees.head.has(path)));

  async function* textsOf(paths: Iterable<string>, layout = trees.head): AsyncIterable<TestText> {
    for (const path of paths) yield { path, text: await trial.read(layout.get(path)) };
  }
  async function* others(): AsyncIterable<TestText> {
    yield* textsOf(changed, trees.base);
    yield* textsOf([...trees.head.keys()].filter((path) => isTest(path) && !own.has(path)));
  }
  const texts: TestText[] = [];
  for await (const text of textsOf(own)) texts.push(text);
  return { own: texts, others };
}
