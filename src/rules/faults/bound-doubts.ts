import type { Doubt } from '../../reviews/doubt.js';
import { digest } from '../../support/digest.js';
import { groupBy } from '../../support/group-by.js';
import { counted } from '../../support/text.js';

const MAX_FOR_A_FILE = 10;
const MAX_IN_ALL = 40;

/** Few enough for a person to read. Those past the limits become one, which rests on all that they rested on. */
export function boundDoubts(doubts: readonly Doubt[]): Doubt[] {
  const byFile = groupBy(doubts, ({ path }) => path);
  return bounded(
    [...byFile.values()].flatMap((own) => bounded(own, MAX_FOR_A_FILE)),
    MAX_IN_ALL,
  );
}

/** One doubt for each code, so that lowering a code lowers no other. */
function bounded(doubts: Doubt[], limit: number): Doubt[] {
  if (doubts.length <= limit + 1) return doubts;
  const rest = doubts.slice(limit);
  const merged = [...new Set(rest.map(({ code }) => code))].map((code) =>
    merge(
      code,
      rest.filter((one) => one.code === code),
    ),
  );
  return [...doubts.slice(0, limit), ...merged];
}

function merge(code: string, doubts: Doubt[]): Doubt {
  const [path, ...alsoPaths] = new Set(doubts.flatMap((one) => [one.path ?? [], one.alsoPaths ?? []].flat()));
  const content = digest(doubts.map((one) => `${one.subject} ${one.content}`).sort());
  return { code, path, alsoPaths, content, detail: `And ${counted(doubts.length, 'other')} like these.` };
}
