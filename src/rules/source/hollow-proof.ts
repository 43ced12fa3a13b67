import { roleOf } from '../../project/roles/classify.js';
import type { Change } from '../../project/syntax/code/change.js';
import type { Code } from '../../project/syntax/code/code.js';
import { nameOf } from '../../project/syntax/code/parts.js';
import { graft, type Layout } from '../../project/trees/layout.js';
import type { Doubt } from '../../reviews/doubt.js';
import { quote } from '../../support/text.js';
import type { Plan } from '../tests/test-runs.js';
import { changedFunctions, restoringConstants, returningNothing, throwing } from './changed-functions.js';
import { effectOn, withEdits } from './experiment.js';
import { withoutOtherGoTests } from './go-tests.js';
import type { ProbeInput } from './input.js';
import { doubtOf } from './suspect.js';

type Input = Pick<ProbeInput, 'trial' | 'trees' | 'proof'>;

interface Experiment {
  added: Code[];
  altered: Code[];
  /** The files that hold the proof. */
  testFiles: string[];
  head: Layout;
  /** The head, where the functions that were there throw and the new ones return nothing. */
  broken: Plan;
}

export async function startHollowProof(change: Change, input: Input): Promise<void> {
  const experiment = await experimentOn(change, input);
  if (experiment) await input.trial.runs.startAhead(experiment.broken);
}

/** Whether the proof passes with the changed functions broken. An honest proof costs one short run, which it fails. */
export async function hollowProof(change: Change, input: Input): Promise<Doubt[]> {
  const { trial, trees, proof = [] } = input;
  const experiment = await experimentOn(change, input);
  const first = experiment?.added[0] ?? experiment?.altered[0];
  if (!experiment || !first) return [];
  const { added, altered, testFiles, head, broken } = experiment;
  const stillPasses = async (plan: Plan): Promise<boolean> =>
    effectOn(proof, await trial.runs.run(plan)) === 'still pass';
  if (!(await stillPasses(broken))) return [];

  // It may expect an error, or rest on a changed constant or on a file that is not code. Any of these fails it now.
  const read = new Set(change.after.map(({ path }) => path).filter((path) => !path.endsWith('.json')));
  const isData = (path: string): boolean => trees.isSource(path) && !read.has(path) && roleOf(path) !== 'docs';
  const silenced = [...added, ...altered].flatMap((fn) => returningNothing(fn, 'aborting'));
  const layout = withEdits(graft(head, trees.base, isData), [...silenced, ...restoringConstants(change)]);
  if (!(await stillPasses({ ...broken, layout }))) return [];

  const which = nameOf(first) ? `, such as ${quote(nameOf(first), 80)},` : '';
  const how = added.length > 0 ? `the new functions${which} return nothing` : `the changed functions${which} throw`;
  const reading = `The proof, ${quote(proof[0] ?? '')}, still passes when ${how}.`;
  const doubt = doubtOf({ code: 'HOLLOW_PROOF', at: first, restsOn: [...added, ...altered], reading, edits: [] });
  const alsoPaths = [...new Set([...(doubt.alsoPaths ?? []), ...testFiles])].filter((path) => path !== doubt.path);
  return [{ ...doubt, alsoPaths }];
}

async function experimentOn(change: Change, { trial, trees, proof = [] }: Input): Promise<Experiment | undefined> {
  if (proof.length === 0) return undefined;
  const only = await trial.filesOf(proof, trees.head);
  const isChanged = (path: string): boolean => trees.base.get(path)?.id !== trees.head.get(path)?.id;
  const testFiles = only ?? trees.testCode(trees.head).filter(isChanged);
  const testsIn = async (path: string): Promise<string> =>
    change.after.find((file) => file.path === path)?.inlineTests.join('\n') ?? trial.read(trees.head.get(path));
  const texts = await Promise.all(testFiles.map(testsIn));
  const { added, altered } = changedFunctions(change, texts.join('\n'));
  if (added.length + altered.length === 0) return undefined;

  const head = await withoutOtherGoTests(trees.head, testFiles, proof, trial.read);
  const emptied = added.flatMap((fn) => returningNothing(fn, 'throwing'));
  const layout = withEdits(head, [...emptied, ...altered.flatMap(throwing)]);
  return {
    added,
    altered,
    testFiles,
    head,
    broken: { title: 'the proof with the changed functions broken', layout, only },
  };
}
