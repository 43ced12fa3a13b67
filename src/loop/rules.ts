import type { Goal } from '../../schemas/goal.js';
import { termsOf } from '../client/goal.js';
import { SetupError } from '../support/errors.js';
import type { Session } from './session.js';

/** The config is usually in the checkout, where the agent may have edited it for the next run to read. */
export function requireSameConfig({ options, configDigest }: Session, earlier: string | undefined, what: string): void {
  if (earlier && configDigest && earlier !== configDigest && !options.acceptConfig) throw configChanged(what);
}

/** Whether the service would now judge by other rules than the goal pinned. Throws unless a person accepts that. */
export async function acceptsNewRules({ client, options }: Session, goal: Goal): Promise<boolean> {
  const served = (await client.listRepos()).items.find(({ id }) => id === goal.repo);
  if (!served) {
    throw new SetupError(
      `The goal ${goal.id} is on the repository ${goal.repo}, which the config no longer names. Put it back, or cancel the goal.`,
    );
  }
  if (!goal.rules_changed) return false;
  if (!options.acceptConfig) throw configChanged(`the goal ${goal.id}`);
  return true;
}

function configChanged(what: string): SetupError {
  return new SetupError(
    `The config has changed since ${what} was started, and the agent could have changed it. ` +
      'Read it, and then add --accept-config.',
  );
}

/** Brings an unfinished goal in line with the run's options, on the record. */
export async function amendToOptions(session: Session, goal: Goal, maxTurns = goal.max_turns): Promise<Goal> {
  const { allowTestChanges = [] } = session.options;
  const globs = allowTestChanges.filter((glob) => !goal.allow_test_changes.includes(glob));
  const amendment = {
    max_turns: maxTurns === goal.max_turns ? undefined : maxTurns,
    allow_test_changes: globs.length > 0 ? globs : undefined,
    accept_rules: (await acceptsNewRules(session, goal)) || undefined,
  };
  return Object.values(amendment).some(Boolean) ? session.client.amendGoal(goal.id, amendment) : goal;
}

// Another process under this account can open the same store, and that may be the agent's.
export function requireUntouched(before: Goal, current: Goal): void {
  if (termsOf(current) === termsOf(before) && current.status !== 'witnessed') return;
  throw new SetupError(
    `The goal ${before.id} was amended or closed from outside this run, and the agent could have done that. ` +
      `Read \`loopgate goal show ${before.id}\` before you go on.`,
  );
}
