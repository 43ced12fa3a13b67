import type { Verdict } from '../../schemas/decision.js';
import { addsPassingTest, clearsBlocker, lowersCount, type Results, standingIn } from './blockers.js';
import type { Trail } from './lane.js';
import { Memory } from './memory.js';

const SEEN_KEPT = 2000;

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
