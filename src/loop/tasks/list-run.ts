import type { Goal } from '../../../schemas/goal.js';
import type { Holdout } from '../../../schemas/holdout.js';
import type { Criterion } from '../../../schemas/turn.js';
import { absent } from '../../client/errors.js';
import { allPages } from '../../support/pages.js';
import { reviewsOf } from '../rulings.js';
import type { Session } from '../session.js';
import { holdsWork } from './branches.js';
import { isGoalOf, type KeyedTask } from './identity.js';
import type { Journal } from './journal.js';
import type { ListFile } from './read.js';
import type { Facts, Standing } from './standing.js';

/** One run of a list, and what is known of its tasks. The service's goals are the record of what was achieved. */
export class ListRun {
  readonly standings = new Map<string, Standing>();
  /** Why a task is not tried again in this run, by its id. */
  readonly passedOver = new Map<string, string>();
  holdouts = new Map<string, Holdout>();
  /** For a task that has none of its own. */
  criteria: Criterion[] = [];
  /** Oldest first. */
  goals: Goal[] = [];

  constructor(
    readonly session: Session,
    readonly file: ListFile,
    readonly journal: Journal,
    readonly repo: string,
    /** With `ticked` only where the tick counts. */
    readonly tasks: KeyedTask[],
  ) {}

  get list(): string {
    return this.journal.entries.list;
  }

  async refresh(client = this.session.patientClient): Promise<void> {
    this.goals = (await allPages((page) => client.listGoals({ ...page, list: this.list }))).reverse();
  }

  /** Also waits for verdicts that are under way, such as the one after an approval. */
  async catchUp(): Promise<void> {
    const { patientClient, emit } = this.session;
    await this.refresh();
    const underWay = this.goals.flatMap(({ pending_decision }) => pending_decision ?? []);
    for (const id of underWay) {
      const decision = await patientClient.awaitDecision(id, (what) => emit({ type: 'waiting', what })).catch(absent);
      if (decision) emit({ type: 'caught_up', decision });
    }
    if (underWay.length > 0) await this.refresh();
  }

  /** A task has several goals only where it was taken up again from a newer base. */
  goalsOf(task: KeyedTask): Goal[] {
    return this.goals.filter(({ id }) => isGoalOf(task, id));
  }

  async factsOf(task: KeyedTask): Promise<Facts> {
    const goals = this.goalsOf(task);
    const goal = goals.at(-1);
    const { fresh, maxTurns } = this.session.options;
    const work = goal && (await this.workOf(goal));
    const isRewritten = goal && work && !(await this.session.checkout.isAncestor(goal.base, 'HEAD'));
    return {
      goals,
      isInBranch: Boolean(work),
      isRewritten: Boolean(isRewritten),
      ticked: task.ticked,
      passedOver: this.passedOver.get(task.id),
      needs: task.after.map((id) => ({ id, standing: this.standings.get(id) })),
      fresh,
      maxTurns,
    };
  }

  /** The last commit that was accepted for a goal, where the checkout's branch has it: witnessed, or appealed. */
  async workOf(goal: Goal): Promise<string | undefined> {
    const appeals = goal.witnessed_commit
      ? []
      : (await reviewsOf(this.session, goal.id)).filter(({ appeal }) => appeal);
    const commit = goal.witnessed_commit ?? appeals.at(-1)?.commit;
    return commit && (await holdsWork(this.session.checkout, goal.base, commit)) ? commit : undefined;
  }
}
