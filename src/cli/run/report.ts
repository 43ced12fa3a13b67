import type { Goal } from '../../../schemas/goal.js';
import { formatCriterion } from '../../client/criterion.js';
import { whatWentUnread } from '../../goals/readings.js';
import { type Costs, ROLES } from '../../loop/budget.js';
import type { GoalRun } from '../../loop/run-goal.js';
import type { TaskResult } from '../../loop/tasks/report.js';
import type { TasksRun } from '../../loop/tasks/run-tasks.js';
import { formatCost, totalCost } from '../../support/cost.js';
import { groupBy } from '../../support/group-by.js';
import { shellLine } from '../../support/shell.js';
import { counted, firstFew, formatDuration, oneLine, quote, shortId } from '../../support/text.js';
import { commandLine, describeFinding, indent, type Printer } from '../output.js';
import { rulingCommands } from '../review/print.js';
import type { RunOptions } from './run.js';

const ADD_A_REVIEWER = 'To have the work read, add --reviewer.';

export function printSummary(out: Printer, summary: GoalRun & { resume?: string }, options: RunOptions): void {
  const { why, goal, decision, seconds, costs, resume, warnings, outcome } = summary;
  out.line(`\n${why}`);
  const commit = goal.witnessed_commit ? ` at commit ${shortId(goal.witnessed_commit)}` : '';
  const spent = [
    `${counted(goal.turns, 'turn')} of ${goal.max_turns}`,
    formatDuration(seconds * 1000),
    costInAll(costs),
  ];
  out.line(indent(`${goal.id}: ${goal.status}${commit}, ${spent.filter(Boolean).join(', ')}`));
  const unread = outcome === 'witnessed' && whatWentUnread(goal);
  const notes = [costByRole(costs), withoutTests(goal.examination?.no_tests), unread && `${unread} ${ADD_A_REVIEWER}`];
  for (const note of notes) if (note) out.line(indent(note));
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
    reviewer: options.reviewer,
    config: options.config,
    prompt: options.prompt,
    'prompt-file': options.promptFile,
    promise: options.promise,
    snapshot: options.snapshot,
    'max-minutes': options.maxMinutes,
    'max-tokens': options.maxTokens,
    'max-cost': options.maxCost,
    'turn-timeout': options.turnTimeout,
    'max-pause': options.maxPause,
    wait: options.wait,
    json: options.json,
  }).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (value === false) return [`--no-${name}`];
    return value === true ? [`--${name}`] : [value].flat().flatMap((one) => [`--${name}`, String(one)]);
  });
  return shellLine(['loopgate', 'run', ...flags, ...(words.length > 0 ? ['--', ...words] : [])]);
}

/** Something for the person to do. */
interface Need {
  what: string;
  commands: string[];
}

const STATE_WORDS: Partial<Record<TaskResult['state'], string>> = {
  landed: 'witnessed',
  accepted: 'accepted',
  manual: 'for you to do',
  dropped: 'dropped',
  asking: 'has a question',
  in_review: 'in review',
  approved: 'waits to land',
  queued: 'waits to land',
  awaiting_code: 'waits for its code',
  blocked: 'waits to land',
};
const COMMITS_SHOWN = 10;
const FINDINGS_SHOWN = 5;
const REQUIREMENTS_SHOWN = 10;

export function needsOf({ tasks, list, outcome }: TasksRun, options: RunOptions, words: readonly string[]): Need[] {
  const isOutOfTurns = ({ status, obstacle }: TaskResult): boolean =>
    status === 'exhausted' && obstacle !== 'no_progress';
  const spent = tasks.filter(isOutOfTurns).map(({ turns }) => turns);
  const withMoreTurns = resumeCommand({ ...options, maxTurns: Math.max(0, ...spent) * 2 }, words);
  const needs = tasks.flatMap((result): Need | never[] => {
    const { id, title, why, needs_person, goal, review, branch, obstacle } = result;
    const task = `Task ${oneLine(id)} (${oneLine(title, 80)})`;
    const look = branch ? [shellLine(['git', 'log', '--patch', `HEAD..${branch}`])] : [];
    const orders = orderCommands(result, options);
    if (review) {
      const { show, approve, reject } = rulingCommands(review.id, options);
      return review.question
        ? {
            what: `${task} asks: ${oneLine(review.question, 600)}`,
            commands: [`${approve} --note 'YOUR ANSWER'`, ...orders],
          }
        : {
            what: `${task} appeals: ${oneLine(review.appeal ?? '', 600)}`,
            commands: [show, approve, reject, ...orders],
          };
    }
    if (!needs_person) return [];
    const show = goal ? [commandLine(['goal', 'show', goal], options)] : [];
    return {
      what: `${task}: ${why}${obstacle === 'no_progress' ? ' More turns will not help. Reword the task, or run again with --fresh.' : ''}`,
      commands: [...show, ...look, ...(isOutOfTurns(result) ? [withMoreTurns] : []), ...orders],
    };
  });
  if (tasks.some(({ status, held_out_files }) => status === 'witnessed' && held_out_files)) {
    const commands = [commandLine(['goal', 'keep-tests', '--list', list], options)];
    needs.push({ what: 'To keep the held-out tests of the witnessed tasks:', commands });
  }
  const canGoOn =
    outcome === 'exhausted'
      ? tasks.some(({ lacks }) => lacks === 'ruling')
      : outcome !== 'witnessed' && outcome !== 'accepted';
  return canGoOn ? [...needs, { what: 'To go on with the list:', commands: [resumeCommand(options, words)] }] : needs;
}

/** The ways in which the owner can settle a task. `--commit` keeps what an agent adds later from being accepted unseen. */
function orderCommands({ id, state, acceptable, obstacle }: TaskResult, options: RunOptions): string[] {
  const list = options.tasks === undefined ? [] : ['--tasks', options.tasks];
  const command = (action: string, ...more: string[]): string =>
    commandLine(['task', action, oneLine(id), ...list, ...more], options);
  if (state === 'blocked') return [];
  if (state === 'manual') return [command('accept'), command('drop')];
  if (obstacle === 'unmergeable') return [command('reopen'), command('drop')];
  return [...(acceptable ? [command('accept', '--commit', shortId(acceptable))] : []), command('drop')];
}

function statusOf({ state, obstacle }: TaskResult): string {
  if (state === 'stuck' && obstacle === 'unmergeable') return 'cannot land';
  if (state === 'exhausted') return obstacle === 'no_progress' ? 'no progress' : 'out of turns';
  return STATE_WORDS[state] ?? 'skipped';
}

function costInAll(costs: Costs = {}): string {
  return formatCost(totalCost(Object.values(costs)));
}

function costOf({ turns, costs }: TaskResult): string {
  return [counted(turns, 'turn'), costInAll(costs)].filter(Boolean).join(', ');
}

/** Where the agent was alone, or nothing was reported, the total says all. */
function costByRole(costs: Costs = {}): string | undefined {
  const roles = ROLES.filter((role) => costs[role]);
  if (!roles.some((role) => role !== 'agent') || !costInAll(costs)) return undefined;
  return `Cost: ${roles.map((role) => `${role} ${formatCost(costs[role]) || 'not reported'}`).join('; ')}.`;
}

function withoutTests(why?: string): string | undefined {
  return why && `The examiner wrote no usable held-out tests. ${oneLine(why, 600)}`;
}

function totalsOf({ why, tasks, seconds, costs }: TasksRun): string {
  const turns = tasks.reduce((sum, task) => sum + task.turns, 0);
  const used = [formatDuration(seconds * 1000), costInAll(costs)].filter(Boolean);
  return `${why} The list has had ${counted(turns, 'turn')}. This run took ${used.join(' and ')}.`;
}

/** What stands under the totals: the cost of each role, and what was not checked. */
function remarksOn({ costs, tasks, ungated }: TasksRun): string[] {
  const witnessed = tasks.filter(({ status, unread }) => status === 'witnessed' && unread);
  const unread = [...groupBy(witnessed, (task) => task.unread)].map(([what, some]) => {
    const ids = some.map(({ id }) => oneLine(id));
    return `${ids.length === 1 ? 'Task' : 'Tasks'} ${firstFew(ids, 20)}: ${what} ${ADD_A_REVIEWER}`;
  });
  return [
    costByRole(costs),
    ...unread,
    ...ungated.map(({ name, reason }) => `The check ${oneLine(name)} was not gated: ${oneLine(reason, 300)}`),
  ].filter((line) => typeof line === 'string');
}

/** What there is to say of a task, a line at a time. */
function detailsOf(task: TaskResult): string[] {
  const { kind, status, why, order, branch, commits, evidence, last_words, held_out_files } = task;
  const findings = (evidence?.findings ?? []).map((finding) => {
    const label = finding.blocking ? 'Blocks' : 'Note';
    return `${finding.approved_by ? `Approved by ${finding.approved_by}` : label}: ${oneLine(describeFinding(finding), 300)}`;
  });
  const requirements = (task.requirements ?? []).map((one) => `Requirement: ${oneLine(one, 300)}`);
  const subjects = commits.map(({ id, subject }) => `${shortId(id)} ${oneLine(subject, 100)}`);
  const some = (lines: string[], most: number, noun: string): string[] =>
    lines.length > most ? [...lines.slice(0, most), `… and ${counted(lines.length - most, `more ${noun}`)}`] : lines;
  return [
    status !== 'witnessed' && why,
    order?.note && `Note: ${quote(order.note, 1000)}`,
    kind && `Kind: ${kind}`,
    ...some(requirements, REQUIREMENTS_SHOWN, 'requirement'),
    branch && `${status === 'accepted' ? 'What was not accepted' : 'Its work'} is on the branch ${branch}`,
    ...some(subjects, COMMITS_SHOWN, 'commit'),
    evidence && `Evidence: ${oneLine(evidence.summary, 1000)}`,
    held_out_files && `Held-out tests: ${counted(held_out_files, 'file')}`,
    withoutTests(task.no_tests),
    ...some(findings, FINDINGS_SHOWN, 'finding'),
    last_words && `The agent's last words: ${quote(last_words, 2000)}`,
    costByRole(task.costs),
  ].filter((line) => typeof line === 'string');
}

export function printReport(out: Printer, run: TasksRun, needs: readonly Need[]): void {
  out.line(`\n== Report: ${oneLine(run.title ?? 'Task list')}`, 'bold');
  for (const task of run.tasks) {
    const cost = task.goal ? ` (${costOf(task)})` : '';
    const colour = task.status === 'witnessed' ? 'green' : task.lacks && 'yellow';
    out.line(`\n${oneLine(task.id)}. ${oneLine(task.title)}: ${statusOf(task)}${cost}`, colour);
    for (const line of detailsOf(task)) out.line(`   ${line}`);
  }
  out.line(`\n${totalsOf(run)}`, 'bold');
  for (const line of remarksOn(run)) out.line(line);
  for (const warning of run.warnings) out.line(`Warning: ${warning}`);
  if (needs.length > 0) out.line('\nWhat needs you', 'bold');
  for (const { what, commands } of needs) out.line(`- ${what}${commands.map((one) => `\n    ${one}`).join('')}`);
}

export function markdownReport(run: TasksRun, needs: readonly Need[]): string {
  const row = (task: TaskResult): string =>
    `| ${[plain(task.id), plain(task.title), statusOf(task), task.turns, plain(costInAll(task.costs))].join(' | ')} |`;
  const header = ['| Task | Title | Status | Turns | Cost |', '| --- | --- | --- | ---: | ---: |'];
  const bullets = (task: TaskResult): string[] => detailsOf(task).map((line) => `- ${plain(line)}`);
  const parts = [
    `# ${plain(run.title ?? 'Task list')}`,
    plain(totalsOf(run)),
    ...remarksOn(run).map(plain),
    ...run.warnings.map((warning) => `**Warning:** ${plain(warning)}`),
    [...header, ...run.tasks.map(row)].join('\n'),
    ...(needs.length > 0 ? ['## What needs a person'] : []),
    ...needs.flatMap(({ what, commands }) => [plain(what), ...(commands.length > 0 ? [codeBlock(commands)] : [])]),
    '## Tasks',
    ...run.tasks.flatMap((task) => [`### ${plain(task.id)}. ${plain(task.title)}`, bullets(task).join('\n')]),
  ];
  return `${parts.join('\n\n')}\n`;
}

/** An agent's words must not become a link, an image, HTML or a mention, nor close an issue, in a pull request. */
function plain(text: string): string {
  return oneLine(text, 2000)
    .replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
    .replace(/@(?=\w)|#(?=\d)|:(?=\/\/)|\bwww(?=\.)|\bGH(?=-\d)/gi, '$&&#8203;');
}

function codeBlock(lines: readonly string[]): string {
  const text = lines.join('\n');
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((ticks) => ticks.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}sh\n${text}\n${fence}`;
}
