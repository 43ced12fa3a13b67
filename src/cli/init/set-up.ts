import { existsSync } from 'node:fs';
import type { Criterion } from '../../../schemas/turn.js';
import type { Checkout } from '../../client/checkout.js';
import { loadConfig } from '../../config/load.js';
import { SetupError } from '../../support/errors.js';
import type { Printer } from '../output.js';
import { tryConfig } from './try-config.js';
import { configFileOf, writeConfig } from './write-config.js';

/**
 * As `init`, for a command that goes on to use the result: writes loopgate.yaml unless it is there, tries it, and gives
 * the criteria that fit HEAD. It throws a `SetupError` where the sandbox does not work or no test was seen to run.
 */
export async function setUpConfig(checkout: Checkout, out: Printer): Promise<Criterion[]> {
  const file = configFileOf(checkout);
  if (!existsSync(file)) await writeConfig(checkout, {}, out);
  const { fault, criteria } = await tryConfig(checkout, await loadConfig({ file }), out);
  if (fault) throw new SetupError(fault);
  return criteria;
}
