import { hostname } from 'node:os';
import { basename } from 'node:path';
import type { Goal, GoalSpec } from '../../../schemas/goal.js';
import type { Criterion } from '../../../schemas/turn.js';
import type { Checkout } from '../../client/checkout.js';
import type { LoopgateClient } from '../../client/client.js';
import { absent } from '../../client/errors.js';
import { locateBase } from '../../client/judge-checkout.js';
import { rolesOf } from '../../suite/roles.js';
import { digest } from '../../support/digest.js';
import { SetupError } from '../../support/errors.js';
import { shortId } from '../../support/text.js';
import { type Connection, repoOf } from '../connect.js';
import { formatCriteria, sameCriteria } from '../criterion.js';
import { type GoalOptions, newGoalId } from '../goal.js';
import type { Printer } from '../output.js';
import { tryOnBase } from './trial.js';
import { findUnfinished, isUnfinished, type LastRun, resumeOrCancel, type Unfinished } from './unfinished.js';

export interface PlanOptions extends GoalOptions {
  goal?: string;
  promise?: string;
  fresh?: boolean;
  acceptConfig?: boolean;
}

interface Surroundings {
  connection: Connection;
  checkout: Checkout;
  last?: LastRun;
  configDigest?: string;
  out: Printer;
  signal: AbortSignal;
}

/** Settles which goal a run works on. Its one rule: work that was never witnessed becomes a base only when a person says so. */
export class Planner {
  private readonly client: LoopgateClient;

  constructor(
    private readonly options: PlanOptions,
    private readonly around: Surroundings,
  ) {
    this.client = around.connection.client({ signal: around.signal });
  }

  async plan(): Promise<Goal> {
    const { goal: id, lane, fresh } = this.options;
    const named = id === undefined ? undefined : await this.client.getGoal(id).catch(absent);
    if (named && fresh) throw new SetupError(`The goal ${id} exists, so --fresh needs another name for the new one.`);
    if (named) return this.resume(named);
    const unfinished = await findUnfinished(this.client, this.around.last, [this.ownLane(), lane ?? this.ownLane()]);
    if (!unfinished) return this.pin();
    return fresh ? this.pin({}, unfinished) : this.follow(unfinished);
  }

  private async follow(unfinished: Unfinished): Promise<Goal> {
    const { goal, lost } = unfinished;
    const { checkout, last, out, signal } = this.around;
    if (goal.id !== this.options.goal) {
      const head = await checkout.head();
      if (goal.status === 'exhausted' && (this.options.base || head === goal.base)) {
        this.requireSameConfig(goal);
        return this.pin();
      }
      const isAnotherTry =
        goal.status === 'exhausted' && head === last?.head && sameCriteria(goal.criteria, this.criteria(goal));
      if (!isAnotherTry && (await resumeOrCancel(unfinished, signal)) === 'cancel') return this.pin({}, unfinished);
      if (goal.status === 'open' && !lost) return this.resume(goal);
    }
    this.requireSameConfig(goal);
    await this.requireSameTerms(goal);
    out.line(`Keeping the base of ${goal.id}, which was never witnessed. --fresh would start from HEAD.`);
    return this.pin(goal);
  }

  private async resume(goal: Goal): Promise<Goal> {
    const { maxTurns = goal.max_turns, allowTestChanges = [], lane = goal.lane } = this.options;
    await this.requireSameTerms(goal);
    if (lane !== goal.lane) throw new SetupError(`The goal ${goal.id} is not on the lane ${lane}. Leave out --lane.`);
    if (!isUnfinished(goal)) return goal;
    this.requireSameConfig(goal);
    const served = this.around.connection.config?.repos;
    if (served && !served[goal.repo]) {
      throw new SetupError(
        `The goal ${goal.id} is on the repository ${goal.repo}, which the config no longer names. Put it back, or cancel the goal.`,
      );
    }
    const globs = allowTestChanges.filter((glob) => !goal.allow_test_changes.includes(glob));
    const max_turns = maxTurns === goal.max_turns ? undefined : maxTurns;
    const isAmended = max_turns !== undefined || globs.length > 0;
    const current = isAmended ? await this.client.amendGoal(goal.id, { max_turns, allow_test_changes: globs }) : goal;
    if (current.status === 'open') await this.tryOnBase(current, true);
    return current;
  }

  /** Pins a new goal, on the terms of `kept` where it has them. `replaced` is cancelled once the new one has been tried. */
  private async pin(kept: Partial<Goal> = {}, replaced?: Unfinished): Promise<Goal> {
    const { connection, checkout } = this.around;
    const { options } = this;
    const criteria = this.criteria(kept);
    if (criteria.length === 0) {
      const unknown = options.goal ? `There is no goal ${options.goal} to resume. ` : '';
      throw new SetupError(`${unknown}Say what done means with --criterion, such as tests-pass or red-green.`);
    }
    const repo = options.repo ?? (await repoOf(connection, checkout));
    const base = await locateBase(this.client, checkout, repo, kept.base ?? options.base ?? (await checkout.head()));
    const globs = [...new Set([...(kept.allow_test_changes ?? []), ...(options.allowTestChanges ?? [])])];
    const spec = {
      repo,
      base,
      criteria,
      lane: options.lane ?? kept.lane ?? this.ownLane(),
      max_turns: options.maxTurns ?? kept.max_turns,
      allow_test_changes: globs,
    } satisfies GoalSpec;
    await this.tryOnBase(spec, kept.base !== undefined);
    if (replaced && !replaced.lost) await this.client.cancelGoal(replaced.goal.id);
    return this.client.pinGoal(options.goal ?? newGoalId(), spec);
  }

  private tryOnBase(
    { repo, base, criteria }: Pick<Goal, 'repo' | 'base' | 'criteria'>,
    resumed: boolean,
  ): Promise<void> {
    const { connection, checkout, out, signal } = this.around;
    const { isTest } = rolesOf(connection.config?.repos[repo]?.tests ?? {});
    const hasTests = async (): Promise<boolean> => (await checkout.filesAt(base)).some(isTest);
    const trial = { repo, base, criteria, resumed, hasTests, promised: this.options.promise !== undefined };
    // Whether CI has finished on the base is not worth waiting for.
    return tryOnBase(connection.client({ signal, waitSeconds: 1 }), trial, out);
  }

  private async requireSameTerms(goal: Goal): Promise<void> {
    const { base, repo = goal.repo } = this.options;
    const fault =
      (!sameCriteria(goal.criteria, this.criteria(goal)) && `is judged by ${formatCriteria(goal.criteria)}`) ||
      (base && (await this.around.checkout.resolve(base)) !== goal.base && `starts from ${shortId(goal.base)}`) ||
      (repo !== goal.repo && `is on the repository ${goal.repo}`);
    if (fault)
      throw new SetupError(`The goal ${goal.id} ${fault}, which cannot change. Leave that option out to resume it.`);
  }

  // The config is usually in the checkout, where the agent may have edited it for the next run to read.
  private requireSameConfig(goal: Goal): void {
    const { last, configDigest } = this.around;
    if (this.options.acceptConfig || last?.goal.id !== goal.id) return;
    if (!last.config || !configDigest || last.config === configDigest) return;
    throw new SetupError(
      `The config has changed since the goal ${goal.id} was started, and the agent could have changed it. ` +
        'Read it, and then add --accept-config.',
    );
  }

  private criteria(kept: Partial<Goal>): Criterion[] {
    return this.options.criterion ?? kept.criteria ?? [];
  }

  private ownLane(): string {
    const { root } = this.around.checkout;
    const name = basename(root).replace(/[^A-Za-z0-9._-]+/g, '-');
    return `run-${name.slice(0, 60)}-${digest([hostname(), root], 6)}`;
  }
}
