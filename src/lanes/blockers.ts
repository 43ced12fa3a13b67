import type { Trail } from './lane.js';
import { keyOf, type Memory } from './memory.js';

const BLOCKERS_KEPT = 1000;

/** What the witnesses saw of a commit. */
export interface Results {
  /** Keys of the criteria and tests that block a claim. */
  failing: readonly string[];
  /** Keys of those that were seen to hold. A blocker that merely vanished is not among them. */
  passing: readonly string[];
  /** Keys of the tests that failed before the work began. */
  failingAtBase: readonly string[];
  /** How many tests passed before the work began. */
  passedAtBase?: number;
  /** How many problems each check counted, by its criterion's key. */
  problemsLeft?: Readonly<Record<string, number>>;
}

/** Whether a blocker holds for the first time in this round. Like the others here, it notes in `trail` what it saw. */
export function clearsBlocker(trail: Trail, memory: Memory, results: Results): boolean {
  const keysOf = (names: readonly string[]): string[] => names.map((name) => keyOf(name));
  const failing = new Set(keysOf(results.failing));
  const passing = new Set(keysOf(results.passing).filter((key) => !failing.has(key)));
  const met = new Set([...keysOf(results.failingAtBase), ...trail.blockers, ...failing]);
  const known = [...met].slice(0, BLOCKERS_KEPT);
  const firstCleared = known.filter((key) => passing.has(key) && memory.learn('cleared', trail.round, key));
  trail.blockers = known.filter((key) => !passing.has(key));
  return firstCleared.length > 0;
}

/** Whether a check counts fewer problems than ever in this round. A first count does, where it is of new work. */
export function lowersCount(trail: Trail, { problemsLeft = {} }: Results, isNewTree: boolean): boolean {
  let isLower = false;
  for (const [check, count] of Object.entries(problemsLeft)) {
    const lowest = trail.lowest?.[check];
    if (lowest === undefined ? isNewTree : count < lowest) isLower = true;
    trail.lowest = { ...trail.lowest, [check]: Math.min(count, lowest ?? count) };
  }
  return isLower;
}

/** Whether more tests pass than the last time, in a set that is new. So renaming a test, or putting one back, adds none. */
export function addsPassingTest(trail: Trail, memory: Memory, results: Results): boolean {
  const passing = [...new Set(results.passing)].sort();
  // A run that crashed says nothing of how many would pass.
  if (passing.length === 0) return false;
  const before = trail.passed ?? results.passedAtBase ?? 0;
  trail.passed = passing.length;
  return memory.learn('passing', trail.round, passing.join()) && passing.length > before;
}

/** Names the blockers of a refuted claim as a set. */
export function standingIn({ lowest = {} }: Trail, { failing }: Results): string {
  const keys = new Set(failing.map((name) => keyOf(name)));
  return keyOf([...keys].sort().join(), ...Object.values(lowest).map(String));
}
