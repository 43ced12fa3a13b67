import { type JobResult, succeeded } from '../../lab/sandbox/sandbox.js';
import { messageOf, SetupError } from '../../support/errors.js';

/** How many problems a run says are left. Undefined where it does not say. */
export type Counter = (result: JobResult) => number | undefined;

export function counterOf(expression: string): Counter {
  const pattern = compile(expression);
  // With an empty choice added it matches anything, and the match has a place for each group.
  if (new RegExp(`${expression}|`).exec('')?.length === 1) {
    throw new SetupError('count needs a group around the number, as in `Found (\\d+) errors?`.');
  }
  return (result) => {
    if (result.stopped) return undefined;
    // A checker's total comes last, after lines that may quote the agent's own text.
    const figure = [...result.output.matchAll(pattern)].at(-1)?.[1]?.replaceAll(',', '').trim() ?? '';
    if (/^\d{1,15}$/.test(figure)) return Number(figure);
    return succeeded(result) ? 0 : undefined;
  };
}

function compile(expression: string): RegExp {
  try {
    return new RegExp(expression, 'gm');
  } catch (error) {
    throw new SetupError(`count is not a regular expression (${messageOf(error).split(': ').at(-1)}).`);
  }
}
