import { type Matcher, pathMatcher } from '../support/globs.js';

const USUAL = [
  'prd.json',
  'progress.txt',
  'NOTES.md',
  'TODO.md',
  'fix_plan.md',
  'IMPLEMENTATION_PLAN.md',
  '.ralph/',
  '.beads/',
  '.loopgate/',
  'loopgate.yaml',
];

/** Files in which loops keep track of their work. They are never evidence that it was done. */
export function bookkeepingMatcher(configured: readonly string[] = []): Matcher {
  return pathMatcher([...USUAL, ...configured], { nocase: true });
}
