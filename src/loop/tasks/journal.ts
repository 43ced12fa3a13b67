import { hostname } from 'node:os';
import { parse, relative } from 'node:path';
import type { Checkout } from '../../client/checkout.js';
import { StateFile } from '../../client/state-file.js';
import { digest } from '../../support/digest.js';
import { SetupError } from '../../support/errors.js';
import { startTimeOf } from '../process-tree.js';
import type { Start } from './branches.js';

/** What the service cannot know of a list: how it stands in this checkout. Each step is written before it is taken. */
export interface Entries {
  list: string;
  /** The process that is running the list, or that was killed while it did. */
  runner?: { pid: number; started?: string };
  /** The task whose work is in the checkout, and not yet accepted or set aside. */
  current?: { goal: string; start: Start; saved?: boolean };
  /** Work that was set aside, by goal. */
  branches: Record<string, { name: string; from: string }>;
  /** The keys of tasks whose tick, if they have one, may be the agent's. */
  untrustedTicks: string[];
  /** A digest of the config file, until the list is finished. */
  config?: string;
}

export class Journal {
  private constructor(
    private readonly file: StateFile<Entries>,
    public entries: Readonly<Entries>,
  ) {}

  static async open(checkout: Checkout, listPath: string): Promise<Journal> {
    const place = relative(checkout.root, listPath);
    const file = new StateFile<Entries>(checkout, `list-${digest(place)}`);
    const name =
      parse(listPath)
        .name.replace(/[^A-Za-z0-9]+/g, '-')
        .replace(/^-|-$/g, '')
        .slice(0, 40) || 'list';
    const list = `${name}-${digest([hostname(), checkout.root, place], 6)}`;
    const entries = (await file.read()) ?? { list, branches: {}, untrustedTicks: [] };
    const { runner } = entries;
    if (runner?.started && runner.started === (await startTimeOf(runner.pid))) {
      throw new SetupError(`This list is being run already, by the process ${runner.pid}.`);
    }
    return new Journal(file, entries);
  }

  async write(changes: Partial<Entries>): Promise<void> {
    this.entries = { ...this.entries, ...changes };
    await this.file.write(this.entries);
  }
}
