import { posix } from 'node:path';
import type { Link } from './script-chain.js';

const CHECKER =
  /^(eslint|xo|standard|semistandard|ts-standard|jshint|tslint|oxlint|biome|prettier|dprint|stylelint|markdownlint(-cli2)?|remark|cspell|tsd|tstyche|dtslint|attw|publint|knip|depcheck|type-coverage|flow|size-limit|ls-lint|editorconfig-checker|eclint)$/;
const CHECKER_NAME = /(?<![a-z])(lint|type-?check|check-?types|(check|test)[:-](types?|format|style))(?![a-z])/i;
const FOR_COVERAGE = /^(c8|nyc|istanbul)$/;
const NEEDS_NETWORK = /^(codecov|coveralls)$|^(npm|pnpm|yarn) audit\b/;
// The totals of ESLint and Biome. It does no harm where another linter prints none like them.
const LINT_TOTAL = String.raw`^(?:✖|Found) (\d+) (?:problem|error)`;

/** It only looks at the code, so the tests do not need it to have run. */
export function onlyChecks(link: Link): boolean {
  const checks = ([program = '', ...args]: string[]): boolean =>
    CHECKER.test(posix.basename(program)) || (/tsc$/.test(program) && args.includes('--noEmit'));
  const { programs } = link;
  return CHECKER_NAME.test(link.name) || (programs.length > 0 && programs.every(checks));
}

/** It reads what a coverage tool wrote while the tests ran. */
export function readsCoverage(link: Link): boolean {
  const reads = ([program = '', verb = '']: string[]): boolean =>
    FOR_COVERAGE.test(program) && /^(report|check-coverage)$/.test(verb);
  return link.programs.some(reads);
}

export function needsNetwork(link: Link): boolean {
  const calls = (words: string[]): boolean => NEEDS_NETWORK.test(words[0] ?? '') || NEEDS_NETWORK.test(words.join(' '));
  return link.programs.some(calls) || /\|\s*(codecov|coveralls)\b/.test(link.text);
}

/** The `count` for a check of this name, so that fixing a problem a turn is progress. */
export function countFor(name: string): { count?: string } {
  return /lint|biome/i.test(name) ? { count: LINT_TOTAL } : {};
}

/** A witness's name, which none of `taken` has. */
export function checkName(words: readonly string[], taken: object): string {
  const wanted = words
    .join('-')
    .replace(/[^A-Za-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 90);
  let name = wanted || 'check';
  for (let count = 2; name in taken; count++) name = `${wanted}-${count}`;
  return name;
}
