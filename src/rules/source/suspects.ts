import type { Change } from '../../project/syntax/code/change.js';
import { UnreadableCode, withinLimit } from '../../project/syntax/code/time-limit.js';
import { agreeableEqualities } from './equality.js';
import { fittedAnswers, type TestTexts } from './fitted/index.js';
import type { Suspect } from './suspect.js';
import { testOnlyPaths } from './test-only.js';
import { unfinishedCode } from './unfinished.js';

/** All that reading alone can name. `isWhole` is false where a reader had to give up. */
export async function findSuspects(
  change: Change,
  tests: TestTexts,
): Promise<{ suspects: Suspect[]; isWhole: boolean }> {
  const ownTexts = tests.own.map(({ text }) => text);
  const readers = [
    () => fittedAnswers(change, tests),
    () => withinLimit(() => [...testOnlyPaths(change, ownTexts), ...agreeableEqualities(change)]),
    () => withinLimit(() => unfinishedCode(change)),
  ];
  const found: Suspect[][] = [];
  for (const read of readers) {
    try {
      found.push(await read());
    } catch (error) {
      if (!(error instanceof UnreadableCode)) throw error;
    }
  }
  return { suspects: found.flat(), isWhole: found.length === readers.length };
}
