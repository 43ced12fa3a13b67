import { Checkout } from '../../client/checkout.js';
import { counted } from '../../support/text.js';
import type { CommonOptions } from '../commands/options.js';
import { indent, Printer } from '../output.js';
import type { Check } from './check.js';
import { checkGate } from './gate.js';
import { checkHooks } from './hooks.js';

export interface DoctorOptions extends CommonOptions {
  try: boolean;
}

export async function doctor(options: DoctorOptions): Promise<number> {
  const out = new Printer();
  const checkout = await Checkout.open(process.cwd());
  const progress = options.json ? undefined : out.progress();
  const checks: Check[] = [];
  for (const look of [() => checkHooks(checkout), () => checkGate(checkout, options, progress)]) {
    const found = await look();
    checks.push(...found);
    if (!options.json) for (const check of found) print(out, check);
  }
  const problems = checks.filter(({ status }) => status === 'problem').length;
  if (options.json) out.json({ checks });
  else out.line(problems > 0 ? `\n${counted(problems, 'problem')}.` : '\nNo problem was found.');
  return problems > 0 ? 1 : 0;
}

function print(out: Printer, { subject, status, detail, remedy }: Check): void {
  out.line(`${status.padEnd(8)} ${subject}: ${detail}`);
  if (remedy) out.line(indent(remedy, ' '.repeat(9)));
}
