import type { Request } from '../../../schemas/turn.js';
import { endingOf, lastWords } from '../../lab/output.js';
import { couldNotStart, type JobResult } from '../../lab/sandbox/sandbox.js';
import type { Session } from '../../lab/session.js';
import { fingerprint, type Layout } from '../../project/trees/layout.js';
import { RetryableError } from '../../support/errors.js';
import type { WitnessInput } from '../../witnesses/backend.js';
import type { CommandWitnessConfig } from '../../witnesses/command/config.js';

export interface Attempt extends JobResult {
  step: 'setup' | 'command';
}

export function neverStarted(attempt: Attempt): boolean {
  return attempt.step === 'setup' || couldNotStart(attempt);
}

/** Runs the check for one verdict, and never twice on the same files. */
export class CheckRuns {
  private readonly made = new Map<string, Promise<Attempt>>();
  private outage?: Promise<JobResult | undefined>;

  constructor(
    private readonly session: Session,
    private readonly config: CommandWitnessConfig,
    private readonly request: Request,
    private readonly input: WitnessInput,
    private readonly base: Layout | undefined,
  ) {}

  /** `title` completes "Running the command …". Throws a `RetryableError` where `setup` is down for the base too. */
  run(layout: Layout, title: string): Promise<Attempt> {
    const key = fingerprint(layout);
    const attempt = this.made.get(key) ?? this.attempt(layout, title);
    this.made.set(key, attempt);
    return attempt;
  }

  private async attempt(layout: Layout, title: string): Promise<Attempt> {
    const { session, config, input, base } = this;
    if (config.setup) input.report(`Setting up to run the command ${title}`);
    const prepared = await session.prepare(layout);
    if ('failure' in prepared) {
      this.outage ??= base && session.setupOutage(base);
      const outage = await this.outage;
      if (!outage) return { ...prepared.failure, step: 'setup' };
      const cause = `The setup command ${endingOf(outage)} at the base too, and it has worked before.`;
      throw new RetryableError(`${cause} ${lastWords(outage)}`);
    }
    input.report(`Running the command ${title}`);
    const commit = (layout === base && input.base) || input.commit;
    const env = { ...config.env, LOOPGATE_SUBJECT: this.request.subject ?? '', LOOPGATE_COMMIT: commit };
    return session.run(prepared, { command: config.command, env }, async (outcome) => ({
      ...outcome,
      step: 'command',
    }));
  }
}
