import type { HoldoutTrialSpec } from '../../../schemas/holdout.js';
import type { Criterion } from '../../../schemas/turn.js';
import type { LoopgateClient } from '../../client/client.js';
import { runsTests } from '../../client/criterion.js';
import { hasStatus } from '../../client/errors.js';
import { SetupError } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import type { Emit } from '../events.js';
import { UnusableHoldoutError } from './files.js';

export function requireTestCriterion(criteria: readonly Criterion[]): void {
  if (!runsTests(criteria)) throw new SetupError('Held-out tests are run only under tests-pass or red-green. Add one.');
}

/** Held-out tests that are not picked up, or that all pass before the work, would judge nothing. */
export async function requireUsable(client: LoopgateClient, spec: HoldoutTrialSpec, emit?: Emit): Promise<void> {
  const { usable, detail, failing, passing } = await client.tryHoldout(spec).catch((error: unknown) => {
    if (!hasStatus(error, 400, 413)) throw error;
    throw new UnusableHoldoutError(`The held-out tests were refused: ${error.message}`);
  });
  if (!usable) throw new UnusableHoldoutError(`The held-out tests cannot be used. ${detail}`);
  const files = counted(Object.keys(spec.holdout).length, 'file');
  const text = `Held-out tests in ${files}: on the base, ${failing.length} failed and ${passing.length} passed.`;
  emit?.({ type: 'notice', text });
}
