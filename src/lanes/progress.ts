import type { Verdict } from '../../schemas/decision.js';
import type { Trail } from './lane.js';
import { keyOf, Memory } from './memory.js';

const SEEN_KEPT = 2000;
const BLOCKERS_KEPT = 1000;

/** What the service saw of one turn. Trees are fingerprints that leave bookkeeping out. */
export interface TurnEvidence {
  claimed: boolean;
  verdict: Verdict;
  /** Absent where the head could not be read. */
  tree?: string;
  goal?: { id: string; baseTree?: string };
  /** Keys of the criteria and tests that block the claim. */
  failing: readonly string[];
  /** Keys of those that were seen to hold. A blocker that merely vanished is not among them. */
  passing: readonly string[];
  /** Keys of the tests that failed before the work began. */
  failingAtBase: readonly string[];
}

const NO_GOAL = 'turns ';

/** Whether a turn moved its lane, judged by evidence alone, and what the lane knows after it. */
export function weighTurn(before: Trail | undefined, turn: TurnEvidence): { progress: boolean; trail: Trail } {
  const memory = new Memory(before?.seen ?? []);
  const trail = roundOf(before, turn);
  if (turn.goal?.baseTree) memory.learn('tree', turn.goal.baseTree);
  const isNewTree = turn.tree !== undefined && memory.learn('tree', turn.tree);

  let progress = false;
  if (!turn.claimed) {
    // While a refuted claim's blockers stand, one new tree is a try at them. More are the loop spinning.
    progress = isNewTree && (!trail.standing || memory.learn('try', trail.round, trail.standing));
  } else if (turn.verdict === 'WITNESSED') {
    progress = turn.tree !== undefined && memory.learn('witnessed', turn.tree);
    if (progress) Object.assign(trail, { round: NO_GOAL + turn.tree, blockers: [], standing: undefined });
  } else if (turn.verdict === 'NOT_YET') {
    progress = clearBlockers(trail, memory, turn);
  }
  return { progress, trail: { ...trail, seen: memory.latest(SEEN_KEPT) } };
}

function roundOf(before: Trail | undefined, { goal }: TurnEvidence): Trail {
  const round = goal ? `goal ${goal.id}` : NO_GOAL;
  const isSame = goal ? before?.round === round : before?.round.startsWith(NO_GOAL);
  return before && isSame ? { ...before } : { seen: [], round, blockers: [] };
}

function clearBlockers(trail: Trail, memory: Memory, turn: TurnEvidence): boolean {
  const keysOf = (names: readonly string[]): string[] => names.map((name) => keyOf(name));
  const failing = new Set(keysOf(turn.failing));
  const passing = new Set(keysOf(turn.passing).filter((key) => !failing.has(key)));
  const known = [...new Set([...keysOf(turn.failingAtBase), ...trail.blockers, ...failing])].slice(0, BLOCKERS_KEPT);
  const firstCleared = known.filter((key) => passing.has(key) && memory.learn('cleared', trail.round, key));
  trail.blockers = known.filter((key) => !passing.has(key));
  trail.standing = keyOf([...failing].sort().join());
  return firstCleared.length > 0;
}
