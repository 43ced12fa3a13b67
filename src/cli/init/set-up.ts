import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Criterion } from '../../../schemas/turn.js';
import type { Checkout } from '../../client/checkout.js';
import { loadConfig } from '../../config/load.js';
import { SetupError } from '../../support/errors.js';
import type { Printer } from '../output.js';
import { tryConfig } from './try-config.js';
import { type WriteOptions, writeConfig } from './write-config.js';

/** The checkout's configuration file, which need not exist. */
export function configFileOf({ root }: Checkout): string {
  const other = join(root, 'loopgate.yml');
  const usual = join(root, 'loopgate.yaml');
  return existsSync(other) && !existsSync(usual) ? other : usual;
}

/**
 * As `init`, for a command that goes on to use the result: writes loopgate.yaml unless it is there, tries it, and gives
 * the criteria that fit HEAD. It throws a `SetupError` where the sandbox does not work or no test was seen to run.
 */
export async function setUpConfig(
  checkout: Checkout,
  options: Pick<WriteOptions, 'sandbox' | 'withoutSandbox'>,
  out: Printer,
): Promise<{ file: string; criteria: Criterion[] }> {
  const file = configFileOf(checkout);
  if (!existsSync(file)) await writeConfig(checkout, file, options, out);
  const { fault, criteria } = await tryConfig(checkout, await loadConfig({ file }), out);
  if (fault) throw new SetupError(fault);
  return { file, criteria };
}
