import { Value } from '@sinclair/typebox/value';
import { Id } from '../../../schemas/common.js';
import type { Decision } from '../../../schemas/decision.js';
import { type Goal, type GoalQuery, MAX_TASK_LENGTH } from '../../../schemas/goal.js';
import type { HoldoutFeedback } from '../../../schemas/holdout.js';
import { Checkout } from '../../client/checkout.js';
import type { LoopgateClient } from '../../client/client.js';
import { configuredCriteria, formatCriteria, NoCriteriaError } from '../../client/criterion.js';
import { absent } from '../../client/errors.js';
import { newGoalId } from '../../client/goal.js';
import { locateBase } from '../../client/judge-checkout.js';
import { findRepo } from '../../client/share.js';
import { readHoldoutFolder, requireTestCriterion, requireUsable } from '../../loop/holdout.js';
import { isUnfinished } from '../../loop/unfinished.js';
import { SetupError } from '../../support/errors.js';
import { clip, counted, firstLines, oneLine, shortId } from '../../support/text.js';
import { type CommonOptions, type CriteriaOptions, namedCriteria } from '../commands/options.js';
import { type Connection, withService } from '../connect.js';
import { namedGoal } from '../environment.js';
import { EXIT_REVIEW } from '../failure.js';
import { commandLine, describeFinding, indent, minuteOf, Printer } from '../output.js';
import { rulingCommands } from '../review/print.js';

interface Limits {
  allowTestChanges?: string[];
  maxTurns?: number;
}

interface GoalOptions extends Limits, CriteriaOptions {
  task?: string;
  holdout?: string;
  holdoutFeedback?: HoldoutFeedback;
  base?: string;
  lane?: string;
  repo?: string;
}

const TURNS_SHOWN = 10;
const out = new Printer();

export async function createGoal(id: string | undefined, options: CommonOptions & GoalOptions): Promise<void> {
  const holdout = options.holdout === undefined ? undefined : await readHoldoutFolder(options.holdout);
  return withService(options, async (connection) => {
    const { client } = connection;
    const start = await startingPoint(connection, options);
    const criteria = namedCriteria(options) ?? (await configuredCriteria(client, start.repo));
    if (!criteria) throw new NoCriteriaError();
    if (holdout) {
      requireTestCriterion(criteria);
      await requireUsable(client, { ...start, holdout });
    }
    const goal = await client.pinGoal(id ?? newGoalId(), {
      ...start,
      criteria,
      task: options.task && clip(options.task, MAX_TASK_LENGTH),
      holdout,
      holdout_feedback: options.holdoutFeedback,
      lane: options.lane,
      max_turns: options.maxTurns,
      allow_test_changes: options.allowTestChanges,
    });
    printGoal(goal, options);
    if (!options.json) out.line(`\nTo gate an agent by it: export LOOPGATE_GOAL=${goal.id}`);
  });
}

/** In a checkout the base is a commit of that checkout. Elsewhere the service resolves it. */
async function startingPoint(
  { client, config }: Connection,
  { repo, base }: GoalOptions,
): Promise<{ repo?: string; base?: string }> {
  const checkout = await Checkout.open(process.cwd()).catch(() => undefined);
  if (!checkout) return { repo, base };
  const name = repo ?? (await findRepo(client, checkout, config?.repos));
  return { repo: name, base: await locateBase(client, checkout, name, base ?? 'HEAD') };
}

export function showGoal(id: string | undefined, options: CommonOptions): Promise<void> {
  const name = namedGoal(id);
  return withService(options, async ({ client }) => {
    const goal = await client.getGoal(name);
    printGoal(goal, options);
    if (options.json) return;
    const { items } = await client.listDecisions({ goal: name, limit: 200 });
    if (items.length > 0) out.line();
    for (const one of items.slice(0, TURNS_SHOWN).reverse()) out.verdict(one, `${minuteOf(one.created_at)}  `);
    const lastClaim = items.find(({ claimed_done, waiting }) => claimed_done && !waiting);
    if (lastClaim && goal.status !== 'witnessed') printBlockers(lastClaim);
  });
}

export function goalStatus(id: string | undefined, options: CommonOptions): Promise<number> {
  const name = namedGoal(id);
  return withService(options, async ({ client }) => {
    let goal = await client.getGoal(name);
    if (goal.pending_decision) {
      await client.awaitDecision(goal.pending_decision, new Printer(process.stderr).progress()).catch(absent);
      goal = await client.getGoal(name);
    }
    const commit = goal.witnessed_commit ? ` at ${shortId(goal.witnessed_commit)}` : '';
    if (options.json) out.json(goal);
    else out.line(goal.review ? `awaiting_review ${goal.review.id}` : `${goal.status}${commit}`);
    if (goal.witnessed_commit) await warnIfHeadDiffers(goal.witnessed_commit);
    if (goal.review) return EXIT_REVIEW;
    return goal.status === 'witnessed' ? 0 : 1;
  });
}

async function warnIfHeadDiffers(witnessed: string): Promise<void> {
  const checkout = await Checkout.open(process.cwd()).catch(() => undefined);
  const head = await checkout?.resolve('HEAD');
  if (head && head !== witnessed)
    process.stderr.write(`Warning: HEAD is ${shortId(head)}, not the witnessed commit.\n`);
}

export function listGoals({ config, json, ...query }: CommonOptions & GoalQuery): Promise<void> {
  return withService({ config }, async ({ client }) => {
    const page = await client.listGoals(query);
    if (json) return out.json(page);
    if (page.items.length === 0) return out.line('No goals.');
    out.table([
      ['GOAL', 'STATUS', 'TURNS', 'REPO', 'LANE', 'PINNED (UTC)', 'CRITERIA'],
      ...page.items.map((goal) => [
        goal.id,
        goal.review ? 'in review' : goal.status,
        `${goal.turns}/${goal.max_turns}`,
        goal.repo,
        goal.lane ?? '-',
        minuteOf(goal.created_at),
        oneLine(formatCriteria(goal.criteria), 60),
      ]),
    ]);
    if (page.next_cursor) out.line(`\nThere are more: add --cursor ${page.next_cursor}`);
  });
}

export function amendGoal(
  id: string | undefined,
  options: CommonOptions & Limits & { acceptRules?: boolean },
): Promise<void> {
  const name = namedGoal(id);
  const { allowTestChanges, maxTurns, acceptRules } = options;
  if (!allowTestChanges && !maxTurns && !acceptRules) {
    throw new SetupError('Say what to amend: --allow-test-changes, --max-turns or --accept-rules.');
  }
  return withService(options, async ({ client }) => {
    const [, ...further] = allowTestChanges ?? [];
    for (const word of id ? [] : further) await refuseGoalAsGlob(client, word);
    const amendment = { allow_test_changes: allowTestChanges, max_turns: maxTurns, accept_rules: acceptRules };
    printGoal(await client.amendGoal(name, amendment), options);
  });
}

/** A name typed after the globs is read as one of them, and the goal in LOOPGATE_GOAL would be widened for good. */
async function refuseGoalAsGlob(client: LoopgateClient, word: string): Promise<void> {
  if (Value.Check(Id, word) && (await client.getGoal(word).catch(absent))) {
    throw new SetupError(`${word} is a goal, and was read as a glob. Put the goal's name before the options.`);
  }
}

export function cancelGoal(id: string | undefined, options: CommonOptions): Promise<void> {
  const name = namedGoal(id);
  return withService(options, async ({ client }) => printGoal(await client.cancelGoal(name), options));
}

const BLOCKERS_SHOWN = 20;

function printGoal(goal: Goal, options: CommonOptions): void {
  if (options.json) {
    out.json(goal);
    return;
  }
  const acceptRules = commandLine(['goal', 'amend', goal.id, '--accept-rules'], options);
  const rows = [
    ['goal', goal.id],
    ['task', oneLine(goal.task ?? '', 100)],
    ['status', `${goal.status}, ${goal.turns} of ${goal.max_turns} turns used`],
    ['review', goal.review && `pending: ${rulingCommands(goal.review.id, options).show}`],
    ['rules', goal.rules_changed && isUnfinished(goal) && `the config has changed. Read it, and then: ${acceptRules}`],
    ['criteria', formatCriteria(goal.criteria)],
    ['base', `${shortId(goal.base)} of ${goal.repo}`],
    ['witnessed', goal.witnessed_commit && shortId(goal.witnessed_commit)],
    ['label', goal.labelled_not_done && 'its witnessed claim was labelled not done'],
    ['held out', goal.holdout_files && counted(goal.holdout_files, 'file')],
    ['reviewer', goal.reviewer && 'must read the work'],
    ['list', goal.list],
    ['continues', goal.continues],
    ['lane', goal.lane],
    ['may change', goal.allow_test_changes.join(' ')],
    ...goal.amendments.map(
      ({ by, time, max_turns, add_turns, accept_rules, base, reviewer, allow_test_changes = [] }) => {
        const turns = max_turns ? `${max_turns} turns` : add_turns && counted(add_turns, 'more turn');
        const changes = [
          turns,
          accept_rules && 'accepted new rules',
          base && `base ${shortId(base)}`,
          reviewer && 'a reviewer',
        ];
        return [
          'amended',
          `${minuteOf(time)} by ${by}: ${[...changes, ...allow_test_changes].filter(Boolean).join(', ')}`,
        ];
      },
    ),
  ];
  out.table(rows.flatMap(([name, value]) => (value ? [[String(name), String(value)]] : [])));
}

/** The tests and files that stood in the way of a claim. */
function printBlockers({ findings = [], commit }: Decision): void {
  const blockers = findings.filter(({ blocking }) => blocking);
  if (blockers.length === 0) return;
  out.line(`\nWhat blocks the last claim${commit ? `, at ${shortId(commit)}` : ''}:`);
  const lines = blockers.map((finding) => `- ${finding.reviewable ? 'doubt: ' : ''}${describeFinding(finding)}`);
  for (const line of firstLines(lines, BLOCKERS_SHOWN)) out.line(indent(line));
}
