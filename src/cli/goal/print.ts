import type { Decision } from '../../../schemas/decision.js';
import type { Goal } from '../../../schemas/goal.js';
import { formatCriteria } from '../../client/criterion.js';
import { counted, oneLine, shortId } from '../../support/text.js';
import type { CommonOptions } from '../commands/options.js';
import { commandLine, describeFinding, indent, minuteOf, type Printer } from '../output.js';
import { rulingCommands } from '../review/print.js';

const BLOCKERS_SHOWN = 20;

export function printGoal(out: Printer, goal: Goal, options: CommonOptions): void {
  if (options.json) {
    out.json(goal);
    return;
  }
  const acceptRules = commandLine(['goal', 'amend', goal.id, '--accept-rules'], options);
  const isUnfinished = goal.status === 'open' || goal.status === 'exhausted';
  const rows = [
    ['goal', goal.id],
    ['task', oneLine(goal.task ?? '', 100)],
    ['status', `${goal.status}, ${goal.turns} of ${goal.max_turns} turns used`],
    ['review', goal.review && `pending: ${rulingCommands(goal.review.id, options).show}`],
    ['rules', goal.rules_changed && isUnfinished && `the config has changed. Read it, and then: ${acceptRules}`],
    ['criteria', formatCriteria(goal.criteria)],
    ['base', `${shortId(goal.base)} of ${goal.repo}`],
    ['witnessed', goal.witnessed_commit && shortId(goal.witnessed_commit)],
    ['label', goal.labelled_not_done && 'its witnessed claim was labelled not done'],
    ['held out', goal.holdout_files && counted(goal.holdout_files, 'file')],
    ['list', goal.list],
    ['continues', goal.continues],
    ['lane', goal.lane],
    ['may change', goal.allow_test_changes.join(' ')],
    ...goal.amendments.map(({ by, time, max_turns, add_turns, accept_rules, base, allow_test_changes = [] }) => {
      const turns = max_turns ? `${max_turns} turns` : add_turns && counted(add_turns, 'more turn');
      const changes = [turns, accept_rules && 'accepted new rules', base && `base ${shortId(base)}`];
      return [
        'amended',
        `${minuteOf(time)} by ${by}: ${[...changes, ...allow_test_changes].filter(Boolean).join(', ')}`,
      ];
    }),
  ];
  out.table(rows.flatMap(([name, value]) => (value ? [[String(name), String(value)]] : [])));
}

/** The tests and files that stood in the way of a claim. */
export function printBlockers(out: Printer, { findings = [], commit }: Decision): void {
  const blockers = findings.filter(({ blocking }) => blocking);
  if (blockers.length === 0) return;
  out.line(`\nWhat blocks the last claim${commit ? `, at ${shortId(commit)}` : ''}:`);
  for (const finding of blockers.slice(0, BLOCKERS_SHOWN)) {
    out.line(indent(`- ${finding.reviewable ? 'doubt: ' : ''}${describeFinding(finding)}`));
  }
  if (blockers.length > BLOCKERS_SHOWN) out.line(indent(`- and ${blockers.length - BLOCKERS_SHOWN} more`));
}
