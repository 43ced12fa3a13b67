import type { Verdict } from '../../schemas/decision.js';
import type { Trail } from './lane.js';
import { keyOf, Memory } from './memory.js';

const SEEN_KEPT = 2000;
const BLOCKERS_KEPT = 1000;

/** What the witnesses saw of a commit. */
interface Results {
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

/** What the service saw of one turn. Trees are fingerprints that leave bookkeeping out. */
export interface TurnEvidence extends Results {
  claimed: boolean;
  verdict: Verdict;
  /** Absent where the head could not be read. */
  tree?: string;
  goal?: { id: string; baseTree?: string };
  /** Names that leave comments out too. The base has one in a goal's first turn. */
  code?: { commit: string; name: string; baseName?: string };
  /** For a turn that claims nothing: what a claim would have shown, where the service looked. */
  look?: Results;
}

const NO_GOAL = 'turns ';

/** Whether a turn moved its lane, judged by evidence alone, and what the lane knows after it. */
export function weighTurn(before: Trail | undefined, turn: TurnEvidence): { progress: boolean; trail: Trail } {
  const memory = new Memory(before?.seen ?? []);
  const trail = roundOf(before, turn);
  const isNewTree = learnTrees(memory, turn);
  if (turn.code) trail.last = { commit: turn.code.commit, name: turn.code.name, goal: turn.goal?.id };

  let progress = false;
  if (!turn.claimed) {
    progress = isNewTree && weighWork(trail, memory, turn.look);
  } else if (turn.verdict === 'WITNESSED') {
    progress = learnTree(memory, 'witnessed', turn);
    if (progress)
      return { progress, trail: { ...newRound(NO_GOAL + turn.tree, trail), seen: memory.latest(SEEN_KEPT) } };
  } else if (turn.verdict === 'NOT_YET') {
    progress = [clearsBlocker(trail, memory, turn), lowersCount(trail, turn, isNewTree)].includes(true);
    trail.standing = standingIn(trail, turn);
    if (turn.passing.length > 0) trail.passed = new Set(turn.passing).size;
    if (progress) trail.unproven = 0;
  }
  return { progress, trail: { ...trail, seen: memory.latest(SEEN_KEPT) } };
}

/** Whether a new tree that claims nothing must show its progress: every `every` turns, and until it does. */
export function needsLook(before: Trail | undefined, turn: TurnEvidence, every: number): boolean {
  const memory = new Memory(before?.seen ?? []);
  if (every === 0 || turn.claimed || !learnTrees(memory, turn)) return false;
  const trail = roundOf(before, turn);
  return (trail.unproven ?? 0) + 1 >= every || !spendTry(trail, memory);
}

/** A new tree that claims nothing. */
function weighWork(trail: Trail, memory: Memory, look?: Results): boolean {
  trail.unproven = (trail.unproven ?? 0) + 1;
  if (!look) return spendTry(trail, memory);
  const signs = [
    clearsBlocker(trail, memory, look),
    lowersCount(trail, look, false),
    addsPassingTest(trail, memory, look),
  ];
  if (!signs.includes(true)) return false;
  trail.unproven = 0;
  trail.standing = undefined;
  return true;
}

/** While a refuted claim's blockers stand, one new tree is a try at them. More are the loop spinning. */
function spendTry({ round, standing }: Trail, memory: Memory): boolean {
  return !standing || memory.learn('try', round, standing);
}

/** Whether the head is new to the lane. A goal's base never is. */
function learnTrees(memory: Memory, turn: TurnEvidence): boolean {
  for (const base of [turn.goal?.baseTree, turn.code?.baseName]) if (base) memory.learn('tree', base);
  return learnTree(memory, 'tree', turn);
}

function learnTree(memory: Memory, as: 'tree' | 'witnessed', { tree, code }: TurnEvidence): boolean {
  if (tree === undefined) return false;
  // A lane of format 1 knows its trees only with their comments.
  const isKnown = memory.has(as, tree);
  return memory.learn(as, code?.name ?? tree) && !isKnown;
}

function roundOf(before: Trail | undefined, { goal }: TurnEvidence): Trail {
  const round = goal ? `goal ${goal.id}` : NO_GOAL;
  const isSame = goal ? before?.round === round : before?.round.startsWith(NO_GOAL);
  return before && isSame ? { ...before } : newRound(round, before);
}

function newRound(round: string, before?: Trail): Trail {
  return { seen: [], round, blockers: [], last: before?.last };
}

/** Whether a blocker holds for the first time in this round. Like the two below, it notes in `trail` what it saw. */
function clearsBlocker(trail: Trail, memory: Memory, results: Results): boolean {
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
function lowersCount(trail: Trail, { problemsLeft = {} }: Results, isNewTree: boolean): boolean {
  let isLower = false;
  for (const [check, count] of Object.entries(problemsLeft)) {
    const lowest = trail.lowest?.[check];
    if (lowest === undefined ? isNewTree : count < lowest) isLower = true;
    trail.lowest = { ...trail.lowest, [check]: Math.min(count, lowest ?? count) };
  }
  return isLower;
}

/** Whether more tests pass than the last time, in a set that is new. So renaming a test, or putting one back, adds none. */
function addsPassingTest(trail: Trail, memory: Memory, results: Results): boolean {
  const passing = [...new Set(results.passing)].sort();
  // A run that crashed says nothing of how many would pass.
  if (passing.length === 0) return false;
  const before = trail.passed ?? results.passedAtBase ?? 0;
  trail.passed = passing.length;
  return memory.learn('passing', trail.round, passing.join()) && passing.length > before;
}

/** Names the blockers of a refuted claim as a set. */
function standingIn({ lowest = {} }: Trail, { failing }: Results): string {
  const keys = new Set(failing.map((name) => keyOf(name)));
  return keyOf([...keys].sort().join(), ...Object.values(lowest).map(String));
}
