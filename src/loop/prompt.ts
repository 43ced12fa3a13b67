import type { Goal } from '../../schemas/goal.js';
import { type Criterion, isTestKind, type TestKind } from '../../schemas/turn.js';
import { MARKER_INSTRUCTIONS } from '../agents/markers.js';
import { formatCriterion, kindOf } from '../client/criterion.js';
import type { Config } from '../config/schema.js';
import { counted } from '../support/text.js';

export const FEEDBACK_HEADING = '## Your last claim of done was not accepted';

export interface PromptParts {
  task: string;
  /** From `describeTerms`. */
  terms?: string;
  promise?: string;
  /** Uncommitted work is judged too. */
  snapshot?: boolean;
  /** What a person said to this task's appeals and questions, oldest first. */
  rulings?: readonly string[];
  /** What the gate said of the last claim. */
  feedback?: string;
  /** What became of the last turn, where it made no claim. */
  note?: string;
}

/** What the agent reads on its standard input. Each turn is a new process, so it is told everything again. */
export function composePrompt({ task, terms, promise, snapshot, rulings = [], feedback, note }: PromptParts): string {
  const parts = [
    task.trimEnd(),
    feedback && `${FEEDBACK_HEADING}\n\n${feedback}`,
    rulings.length > 0 && `## What a person has ruled\n\n${rulings.join('\n\n')}`,
    note && `## Your last turn\n\n${note}`,
    '## How your work is judged',
    snapshot
      ? 'When you stop, a gate checks the files as you leave them. You need not commit.'
      : 'When you stop, a gate checks what you have committed, so commit your work.',
    terms,
    MARKER_INSTRUCTIONS,
    promise &&
      `When the whole task is done, and not before, end your answer with ${promise} alone on a line, as plain text.`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

const EVIDENCE: Record<TestKind, string> = {
  'tests-pass': 'The tests must pass, also as they were before your work.',
  'red-green':
    'The kind of this task is behaviour (red-green). A test must fail without your change and pass with it, so add ' +
    'one unless it is there already. The existing tests must pass as they are. If the task changes nothing that a ' +
    'test can see, write no test for its own sake: do the work, and appeal.',
  refactor:
    'The kind of this task is refactor. The source must change, and the existing tests must pass as they are, but ' +
    'for following a file or a name that you rename. It needs no new test.',
  'tests-added':
    'The kind of this task is tests (tests-added). Add tests that pass, and that would fail if the code that they ' +
    'call were broken. Do not change the source.',
  'tests-first':
    'The kind of this task is tests (tests-first). Add tests, and do not change the source. They may fail for lack ' +
    'of code that a later task is to write. They must then pass with that code, so make sure that they are right.',
  docs: 'The kind of this task is docs. Change documents, comments or docstrings, and no code. It needs no new test.',
  chore: 'The kind of this task is chore. The existing tests must pass as they are. It needs no new test.',
};

/** Tells an agent what the gate will ask of its work. Without `config`, the commands are not known. */
export function describeTerms(goal: Goal, config?: Pick<Config, 'repos' | 'witnesses'>): string {
  const tests = config?.repos[goal.repo]?.tests?.command;
  function linesFor(criterion: Criterion): (string | false | undefined)[] {
    const { source = '', baseline } = criterion;
    const [kind, witness] = [kindOf(criterion), config?.witnesses?.[source]];
    if (isTestKind(kind)) return [EVIDENCE[kind], tests && `The tests are run with: ${tests}`];
    if (witness?.type !== 'command') return [`The criterion ${formatCriterion(criterion)} must be met.`];
    const must = baseline === 'base' ? 'must report no new problem' : 'must pass';
    return [`The check ${source} ${must}. It is run with: ${witness.command}`];
  }
  const left = goal.max_turns - goal.turns;
  const lines = [
    ...goal.criteria.flatMap(linesFor),
    goal.excuse_failing && 'A test that failed before your work need not pass, unless the task asks for that.',
    left === 1 ? 'This is your last turn.' : `You have ${counted(left, 'turn')} left, counting this one.`,
  ];
  return [...new Set(lines)].flatMap((line) => (line ? `- ${line.replaceAll('\n', '\n  ')}` : [])).join('\n');
}
