import type { Goal } from '../../../schemas/goal.js';
import { formatCriterion } from '../../client/criterion.js';
import type { GoalRun } from '../../loop/run-goal.js';
import { shellLine } from '../../support/shell.js';
import { counted, formatDuration, shortId } from '../../support/text.js';
import { commandLine, indent, type Printer } from '../output.js';
import { rulingCommands } from '../review/print.js';
import type { RunOptions } from './run.js';

export function printSummary(out: Printer, summary: GoalRun & { resume?: string }, options: RunOptions): void {
  const { why, goal, decision, seconds, tokens, resume, warnings, outcome } = summary;
  out.line(`\n${why}`);
  const commit = goal.witnessed_commit ? ` at commit ${shortId(goal.witnessed_commit)}` : '';
  const spent = [
    `${counted(goal.turns, 'turn')} of ${goal.max_turns}`,
    formatDuration(seconds * 1000),
    ...(tokens === undefined ? [] : [`${tokens.toLocaleString('en')} tokens`]),
  ];
  out.line(indent(`${goal.id}: ${goal.status}${commit}, ${spent.join(', ')}`));
  if (outcome === 'exhausted' && decision?.claimed_done && decision.feedback)
    out.line(`\n${indent(decision.feedback)}\n`);
  for (const warning of warnings) out.line(indent(`Warning: ${warning}`));
  if (goal.review) {
    const { show, approve, reject } = rulingCommands(goal.review.id, options);
    out.line(indent(`To read it: ${show}\nTo approve or answer it: ${approve}\nTo reject it: ${reject}`));
  }
  if (outcome === 'witnessed' && goal.holdout_files) {
    out.line(indent(`To keep its held-out tests: ${commandLine(['goal', 'keep-tests', goal.id], options)}`));
  }
  if (resume) out.line(indent(`To resume: ${resume}`));
}

/** The same run again. What a goal holds, such as its criteria and base, need not be said where it is named. */
export function resumeCommand(options: RunOptions, words: readonly string[], goal?: Goal): string {
  const terms = goal
    ? { goal: goal.id, 'max-turns': goal.status === 'exhausted' ? goal.turns * 2 : undefined }
    : {
        tasks: options.tasks,
        report: options.report,
        parallel: options.parallel,
        criterion: options.criterion?.map(formatCriterion),
        check: options.check,
        'allow-test-changes': options.allowTestChanges,
        examiner: options.examiner,
        'holdout-feedback': options.holdoutFeedback,
        lane: options.lane,
        repo: options.repo,
        'max-turns': options.maxTurns,
      };
  const flags = Object.entries({
    ...terms,
    agent: options.agent,
    config: options.config,
    prompt: options.prompt,
    'prompt-file': options.promptFile,
    promise: options.promise,
    snapshot: options.snapshot,
    'max-minutes': options.maxMinutes,
    'max-tokens': options.maxTokens,
    'turn-timeout': options.turnTimeout,
    'max-pause': options.maxPause,
    wait: options.wait,
    json: options.json,
  }).flatMap(([name, value]) => {
    if (value === undefined) return [];
    return value === true ? [`--${name}`] : [value].flat().flatMap((one) => [`--${name}`, String(one)]);
  });
  return shellLine(['loopgate', 'run', ...flags, ...(words.length > 0 ? ['--', ...words] : [])]);
}
