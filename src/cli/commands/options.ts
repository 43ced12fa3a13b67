import { InvalidArgumentError, Option } from 'commander';
import type { Criterion } from '../../../schemas/turn.js';
import { checkCriterion, distinctCriteria, parseCriterion } from '../../client/criterion.js';

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 };
const UNIT_TOKENS: Record<string, number> = { k: 1000, m: 1_000_000 };
const WEEK_SECONDS = 7 * 24 * 3600;

export function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([smh]?)$/.exec(text.trim().toLowerCase()) ?? [];
  const seconds = Number(amount) * (UNIT_SECONDS[unit] ?? 1);
  if (!(seconds <= WEEK_SECONDS))
    throw new InvalidArgumentError('Give a time of up to a week, such as 90s, 20m or 6h.');
  return seconds;
}

export function parseCount(text: string): number {
  if (!/^0*[1-9]\d{0,8}$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(text);
}

export function parseAmount(text: string): number {
  if (!/^\d{1,9}(\.\d+)?$/.test(text.trim()) || Number(text) === 0) {
    throw new InvalidArgumentError('Give a number above 0.');
  }
  return Number(text);
}

export function parseTokens(text: string): number {
  const [, amount = '', unit = ''] = /^(\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+)?) ?([km]?)$/i.exec(text.trim()) ?? [];
  const tokens = Math.round(Number(amount.replace(/[,_]/g, '')) * (UNIT_TOKENS[unit.toLowerCase()] ?? 1));
  if (tokens < 1) throw new InvalidArgumentError('Give a number of tokens, such as 80000, 500k or 20m.');
  return tokens;
}

export interface CommonOptions {
  config?: string;
  json?: boolean;
}

export interface CriteriaOptions {
  criterion?: Criterion[];
  check?: string[];
}

/** The criteria that a command names, if it names any. */
export function namedCriteria({ criterion = [], check = [] }: CriteriaOptions): Criterion[] | undefined {
  const named = distinctCriteria([...criterion, ...check.map(checkCriterion)]);
  return named.length > 0 ? named : undefined;
}

function addCheck(name: string, earlier: string[] = []): string[] {
  if (!name.trim()) throw new InvalidArgumentError("Give a witness's name, such as lint.");
  return [...earlier, name.trim()];
}

/** The options that several commands take. */
export const SHARED = {
  criterion: (description = "what must be true, such as tests-pass; repeatable (default: the config's criteria)") =>
    new Option('--criterion <kind...>', description) //
      .argParser((text, earlier: Criterion[] = []) => [...earlier, parseCriterion(text)]),
  check: new Option('--check <name>', 'the configured witness of that name must pass; repeatable').argParser(addCheck),
  holdout: () => new Option('--holdout <dir>', 'tests that the agent never sees, laid out as in the checkout'),
  holdoutFeedback: new Option(
    '--holdout-feedback <what>',
    'what the agent hears of held-out tests that fail (default: count; names with an examiner)',
  ).choices(['count', 'names']),
  allowTestChanges: new Option('--allow-test-changes <glob...>', 'existing test files that the work may change'),
  maxTurns: (description: string) => new Option('--max-turns <n>', description).argParser(parseCount),
  limit: new Option('--limit <n>', 'at most so many (default: 50)').argParser(parseCount),
  cursor: new Option('--cursor <cursor>', 'go on from an earlier list'),
  config: new Option('--config <file>', 'the config to use where LOOPGATE_URL is not set (default: loopgate.yaml)'),
  repo: new Option('--repo <name>', "this repository's name at the service, where it cannot be told from the history"),
  snapshot: new Option('--snapshot', 'judge the working tree, with its uncommitted changes, as a temporary commit'),
  json: (what: string) => new Option('--json', `print ${what} as JSON`),
};

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
