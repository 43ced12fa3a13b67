import { randomBytes } from 'node:crypto';
import { Value } from '@sinclair/typebox/value';
import { Id } from '../../schemas/common.js';
import type { Goal, GoalQuery } from '../../schemas/goal.js';
import type { Criterion } from '../../schemas/turn.js';
import { Checkout } from '../client/checkout.js';
import type { LoopgateClient } from '../client/client.js';
import { absent } from '../client/errors.js';
import { locateBase } from '../client/judge-checkout.js';
import { SetupError } from '../support/errors.js';
import { oneLine, shortId } from '../support/text.js';
import { type Connection, repoOf, withService } from './connect.js';
import { formatCriteria } from './criterion.js';
import { setting } from './environment.js';
import { Printer } from './output.js';

interface Common {
  config?: string;
  json?: boolean;
}

interface Limits {
  allowTestChanges?: string[];
  maxTurns?: number;
}

export interface GoalOptions extends Limits {
  criterion?: Criterion[];
  base?: string;
  lane?: string;
  repo?: string;
}

const TURNS_SHOWN = 10;
const out = new Printer();

export function newGoalId(): string {
  return `goal-${new Date().toISOString().slice(0, 10).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`;
}

export function createGoal(id: string | undefined, options: Common & GoalOptions): Promise<void> {
  return withService(options, async (connection) => {
    const goal = await connection.client().pinGoal(id ?? newGoalId(), {
      ...(await startingPoint(connection, options)),
      criteria: options.criterion ?? [],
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
  connection: Connection,
  { repo, base }: GoalOptions,
): Promise<{ repo?: string; base?: string }> {
  const checkout = await Checkout.open(process.cwd()).catch(() => undefined);
  if (!checkout) return { repo, base };
  const name = repo ?? (await repoOf(connection, checkout));
  return { repo: name, base: await locateBase(connection.client(), checkout, name, base ?? 'HEAD') };
}

export function showGoal(id: string | undefined, options: Common): Promise<void> {
  const name = named(id);
  return withService(options, async (connection) => {
    const client = connection.client();
    printGoal(await client.getGoal(name), options);
    if (options.json) return;
    const { items } = await client.listDecisions({ goal: name, limit: TURNS_SHOWN });
    if (items.length > 0) out.line();
    for (const decision of items.reverse()) out.verdict(decision, `${minuteOf(decision.created_at)}  `);
  });
}

export function listGoals({ config, json, ...query }: Common & GoalQuery): Promise<void> {
  return withService({ config }, async (connection) => {
    const page = await connection.client().listGoals(query);
    if (json) return out.json(page);
    if (page.items.length === 0) return out.line('No goals.');
    out.table([
      ['GOAL', 'STATUS', 'TURNS', 'REPO', 'LANE', 'PINNED (UTC)', 'CRITERIA'],
      ...page.items.map((goal) => [
        goal.id,
        goal.status,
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

export function amendGoal(id: string | undefined, options: Common & Limits): Promise<void> {
  const name = named(id);
  const { allowTestChanges, maxTurns } = options;
  if (!allowTestChanges && !maxTurns) throw new SetupError('Say what to amend: --allow-test-changes or --max-turns.');
  return withService(options, async (connection) => {
    const client = connection.client();
    const [, ...further] = allowTestChanges ?? [];
    for (const word of id ? [] : further) await refuseGoalAsGlob(client, word);
    const amendment = { allow_test_changes: allowTestChanges, max_turns: maxTurns };
    printGoal(await client.amendGoal(name, amendment), options);
  });
}

/** A name typed after the globs is read as one of them, and the goal in LOOPGATE_GOAL would be widened for good. */
async function refuseGoalAsGlob(client: LoopgateClient, word: string): Promise<void> {
  if (Value.Check(Id, word) && (await client.getGoal(word).catch(absent))) {
    throw new SetupError(`${word} is a goal, and was read as a glob. Put the goal's name before the options.`);
  }
}

export function cancelGoal(id: string | undefined, options: Common): Promise<void> {
  const name = named(id);
  return withService(options, async (connection) => printGoal(await connection.client().cancelGoal(name), options));
}

function named(id?: string): string {
  const name = id || setting('LOOPGATE_GOAL');
  if (!name)
    throw new SetupError('Name the goal before the options, or set LOOPGATE_GOAL. `loopgate goal list` shows them.');
  return name;
}

function minuteOf(time: string): string {
  return time.slice(0, 16).replace('T', ' ');
}

function printGoal(goal: Goal, { json }: Common): void {
  const rows = [
    ['goal', goal.id],
    ['status', `${goal.status}, ${goal.turns} of ${goal.max_turns} turns used`],
    ['criteria', formatCriteria(goal.criteria)],
    ['base', `${shortId(goal.base)} of ${goal.repo}`],
    ['lane', goal.lane ?? ''],
    ['may change', goal.allow_test_changes.join(' ')],
    ...goal.amendments.map(({ by, time, max_turns, allow_test_changes = [] }) => {
      const changes = [...(max_turns ? [`${max_turns} turns`] : []), ...allow_test_changes];
      return ['amended', `${minuteOf(time)} by ${by}: ${changes.join(', ')}`];
    }),
  ];
  if (json) out.json(goal);
  else out.table(rows.filter(([, value]) => value));
}
