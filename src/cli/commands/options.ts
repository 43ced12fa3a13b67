import { InvalidArgumentError, Option } from 'commander';
import type { Criterion } from '../../../schemas/turn.js';
import { parseCriterion } from '../criterion.js';

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 };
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

export function criteriaOption(
  description = 'what must be true, such as tests-pass; repeat it to need several',
): Option {
  const add = (text: string, earlier: Criterion[] = []): Criterion[] => [...earlier, parseCriterion(text)];
  return new Option('--criterion <kind...>', description).argParser(add);
}

export function allowTestChangesOption(): Option {
  return new Option('--allow-test-changes <glob...>', 'existing test files that the work may change');
}

export function maxTurnsOption(description: string): Option {
  return new Option('--max-turns <n>', description).argParser(parseCount);
}

export function configOption(): Option {
  return new Option('--config <file>', 'the config to use where LOOPGATE_URL is not set (default: loopgate.yaml)');
}

export function repoOption(): Option {
  return new Option('--repo <name>', "this repository's name at the service, where it cannot be told from the history");
}

export function snapshotOption(): Option {
  return new Option('--snapshot', 'judge the working tree, with its uncommitted changes, as a temporary commit');
}

export function jsonOption(what: string): Option {
  return new Option('--json', `print ${what} as JSON`);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
