import { existsSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import type { Goal } from '../../../schemas/goal.js';
import type { Criterion } from '../../../schemas/turn.js';
import type { Checkout } from '../../client/checkout.js';
import type { LoopgateClient } from '../../client/client.js';
import { NoCriteriaError } from '../../client/criterion.js';
import type { Config } from '../../config/schema.js';
import type { LoopEvent } from '../../loop/events.js';
import { Planner } from '../../loop/plan.js';
import { openSession } from '../../loop/session.js';
import { lastRunFile } from '../../loop/unfinished.js';
import { messageOf, SetupError } from '../../support/errors.js';
import { setUpConfig } from '../init/set-up.js';
import { configFileOf } from '../init/write-config.js';
import { Printer } from '../output.js';
import type { PinCommand } from './pin-command.js';

/** Settles the goal as `run --agent` does, so that the same rules keep unwitnessed work from becoming a base. */
export class PinPlanner {
  /** What the user should hear. */
  readonly notes: string[] = [];
  private fitting?: Criterion[];
  private refusal?: string;

  constructor(
    private readonly checkout: Checkout,
    private readonly command: PinCommand,
    private readonly signal: AbortSignal,
  ) {}

  async ensureConfig(): Promise<void> {
    if (existsSync(configFileOf(this.checkout))) return;
    await this.fittingCriteria();
    this.notes.push('loopgate.yaml was written for this repository.');
  }

  async plan(client: LoopgateClient, config?: Config): Promise<Goal> {
    try {
      return await this.planWith(client, config, this.command.criteria).catch(async (error: unknown) => {
        // Criteria are worked out last, since a resumed goal or the config may have them.
        if (!config || !(error instanceof NoCriteriaError) || !this.command.task) throw error;
        return this.planWith(client, config, await this.fittingCriteria());
      });
    } catch (error) {
      throw this.refusal ? new SetupError(`${messageOf(error)} ${this.refusal}`) : error;
    }
  }

  private async planWith(client: LoopgateClient, config?: Config, criteria?: Criterion[]): Promise<Goal> {
    const { checkout, command, signal } = this;
    const onEvent = (event: LoopEvent): void => {
      if (event.type === 'notice' || event.type === 'warning') this.notes.push(event.text);
      if (event.type === 'base_tried' && event.decision.verdict === 'REFUSED') this.refusal = event.decision.summary;
    };
    const agent = { command: [] };
    const options = { ...command, criteria, client, config, folder: checkout.root, agent, signal, onEvent };
    const session = await openSession(options);
    const record = lastRunFile(session);
    const goal = await new Planner(session, options, await record.read()).plan();
    if (goal.status === 'open') await record.write({ goal, config: session.configDigest });
    return goal;
  }

  private async fittingCriteria(): Promise<Criterion[]> {
    // Standard output is the hook's answer.
    const unseen = new Printer(new PassThrough().resume());
    this.fitting ??= await setUpConfig(this.checkout, unseen).catch((error: unknown) => {
      throw new SetupError(`${messageOf(error)} \`loopgate init\` shows more.`);
    });
    return this.fitting;
  }
}
