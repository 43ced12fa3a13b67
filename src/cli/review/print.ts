import type { FileDiff, Review, ReviewItem } from '../../../schemas/review.js';
import { oneLine, quote, shortId } from '../../support/text.js';
import type { CommonOptions } from '../commands/options.js';
import { type Colour, commandLine, indent, type Printer, placeOf } from '../output.js';

const DIFF_COLOURS: Record<string, Colour> = { '+': 'green', '-': 'red', '@': 'cyan' };
const NO_DIFF: Record<NonNullable<FileDiff['diff_omitted']>, string> = {
  binary: 'the file is not text',
  too_large: 'the diff is too large to show',
  over_limit: 'there is no room left for this diff',
  unchanged: 'the file is unchanged',
  shown_above: 'the diff is above',
};
const TASK_LINES = 12;
const ONLY_PASSED_ON =
  'An answer is only passed on to the agent. To land a task of a list as it is, use `loopgate task accept ID`.';

export function rulingCommands(id: string, options: CommonOptions): Record<'show' | 'approve' | 'reject', string> {
  const command = (verb: string): string => commandLine(['review', verb, id], options);
  return { show: command('show'), approve: command('approve'), reject: command('reject') };
}

export function describeRuling({ id, status, question, ruled_by, note }: Review): string {
  const what = question && status === 'approved' ? 'answered' : status;
  return `The review ${id} was ${what}${ruled_by ? ` by ${ruled_by}` : ''}${note ? `: ${quote(note, 1000)}` : '.'}`;
}

/** The agent's reason comes last, where it is still on the screen after a long diff. */
export function printReview(out: Printer, review: Review): void {
  const { id, goal, status, base, commit, task, appeal, question, items } = review;
  const range = commit ? `, ${shortId(base)}..${shortId(commit)}` : '';
  out.line(`Review ${id} of the goal ${goal}${range}: ${status}`, 'bold');
  if (task) {
    const lines = task.trim().split('\n');
    const rest = lines.length > TASK_LINES ? [`… and ${lines.length - TASK_LINES} more lines`] : [];
    printQuoted(out, 'The task', [...lines.slice(0, TASK_LINES), ...rest].join('\n'));
  }
  for (const [at, item] of items.entries()) printItem(out, item, `${at + 1} of ${items.length}`);
  if (appeal) printQuoted(out, "The agent's reason", appeal);
  if (question) printQuoted(out, 'The agent asks', question);
  if (status !== 'pending') out.line(`\n${describeRuling(review)}`);
  else if (question) out.line(`\n${ONLY_PASSED_ON}`);
}

function printItem(out: Printer, item: ReviewItem, number: string): void {
  const heading = [`Doubt ${number}: ${item.code}`, item.subject && quote(item.subject), placeOf(item)];
  out.line(`\n${heading.filter(Boolean).join('  ')}`, 'bold');
  out.line(indent(oneLine(item.detail, 2000)));
  if (item.rejected_before) out.line(indent('This was part of a review that was rejected.'), 'yellow');
  printDiff(out, item);
  for (const file of item.related ?? []) {
    out.line(indent(oneLine(file.path, 500)), 'bold');
    printDiff(out, file);
  }
  if (item.output) printQuoted(out, 'Its output', item.output);
  if (item.test_text) printQuoted(out, 'The held-out test', item.test_text);
}

function printDiff(out: Printer, { diff, diff_omitted }: Omit<FileDiff, 'path'>): void {
  if (diff_omitted) out.line(indent(`(${NO_DIFF[diff_omitted]})`));
  for (const line of diff ? linesOf(diff) : []) out.line(`  ${line}`, DIFF_COLOURS[line.charAt(0)]);
}

/** The bar keeps another's text from passing for ours. */
function printQuoted(out: Printer, title: string, text: string): void {
  out.line(`\n${title}:`, 'bold');
  for (const line of linesOf(text)) out.line(`  | ${line}`.trimEnd());
}

/** Characters that would hide or reorder text are spelt out, since the ruling rests on what is seen. */
function linesOf(text: string): string[] {
  const spell = (character: string): string =>
    `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`;
  return text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => line.replace(/[^\P{Cc}\t]|[\p{Bidi_Control}\u200B\u2028\u2029]/gu, spell));
}
