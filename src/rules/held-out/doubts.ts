import type { Run } from '../../lab/experiment.js';
import type { Lab } from '../../lab/lab.js';
import { locateTests } from '../../project/runners/locate.js';
import { declarationIn, ownName, subjectOf, withoutPlace } from '../../project/runners/names.js';
import { fingerprint } from '../../project/trees/layout.js';
import type { Doubt } from '../../reviews/doubt.js';
import { digest } from '../../support/digest.js';
import { clip } from '../../support/text.js';
import type { Fault } from '../faults/faults.js';
import type { Claim } from '../rule.js';
import type { Guard } from './files.js';

const MAX_OUTPUT = 4000;
const MAX_TEXT = 20_000;

/** A doubt for each of a goal's held-out tests that went wrong, so that an approval excuses that test alone. */
export async function doubtsAboutHeldOut(
  { head, read }: Claim,
  lab: Lab,
  { files, feedback, isEarlier }: Guard & { isEarlier?: boolean },
  faults: Fault[],
  run: Run,
): Promise<Doubt[]> {
  const cases = faults.flatMap(({ test = '' }) => lab.cases.get(test) ?? []);
  const locations = await locateTests(cases, files, [...files.keys()], read);
  // It keeps an agent from testing guesses at a name against a digest.
  const salt = fingerprint(files);
  const tree = fingerprint(head);

  const doubts: Doubt[] = [];
  for (const { test, detail } of faults) {
    const one = lab.cases.get(test ?? '');
    const isTest = one?.kind === 'test';
    const paths = locations.get(test ?? '')?.map(({ path }) => path) ?? [];
    const [path, ...others] = paths;
    const texts = await Promise.all(paths.map((one) => read(files.get(one))));
    // Where the runner names no file, a person sees each that may hold the test.
    const shown = texts.map((text, at) => `==> ${paths[at]} <==\n${clip(text, MAX_TEXT / texts.length)}`);
    const text = others.length > 0 ? shown.join('\n') : (texts[0] ?? '');
    // Judged code can make up a name that holds the tests' text, so only a name that the file declares is told.
    const name = isTest ? [ownName(one), ...one.titles].find((title) => declarationIn(text, title)) : undefined;
    const subject = feedback === 'names' && name ? subjectOf(name) : undefined;
    // More earlier tasks join as a list goes on, which must not void an approval.
    const own = (isEarlier && paths.map((one) => files.get(one)?.id).join()) || salt;
    // A file or a whole run that fails hides every test in it, so excusing that holds for this tree alone.
    const content = digest([own, test && path ? withoutPlace(test) : test, isTest ? '' : tree]);
    const message = run.cases.find(({ id, status }) => id === test && status === 'failed')?.message;
    const output = clip(isTest && message ? message : `${detail}\n${run.output.slice(-2000)}`, MAX_OUTPUT);
    const withheld = {
      subject: subjectOf(test ?? 'The whole run'),
      path,
      output,
      ...((isEarlier || others.length > 0) && { text: clip(text, MAX_TEXT) }),
    };
    doubts.push({
      code: 'HELD_OUT_FAILED',
      subject,
      detail: `${isEarlier ? 'The work breaks an earlier task. ' : ''}${detailOf(subject, isTest)}`,
      content,
      withheld,
    });
  }
  return doubts;
}

function detailOf(subject: string | undefined, isTest: boolean): string {
  if (subject) return 'This held-out test did not pass. Its text and values are withheld.';
  return isTest
    ? 'A held-out test did not pass. Its name and message are withheld.'
    : 'Held-out tests did not load, build or run to their end. Keep to the names that the task gives.';
}
