import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Logger } from 'pino';
import type { TestsConfig } from '../../schemas/config.js';
import { GitRepository } from '../git/repository.js';
import type { Repo } from '../repos/repo.js';
import type { Job, Outcome, Sandbox } from '../sandbox/sandbox.js';
import { differences, fingerprint, type Layout, overlay, type PathTest, pick, type ReadText } from '../suite/layout.js';
import { setupInputs } from '../suite/setup-inputs.js';
import { digest } from '../support/digest.js';
import { furnish, layoutOf, type Seed } from './checkout.js';
import { bytesIn, removeFolder } from './disk.js';
import type { Lease, SetupCache } from './setup-cache.js';
import { type Survey, survey } from './survey.js';

export const DEFAULT_TIMEOUT_SECONDS = 600;
const SEED_FROM_FILES = 200;
const MAX_TEXT_BYTES = 16 * 2 ** 20;

export interface Recipe extends Pick<TestsConfig, 'setup' | 'setup_inputs' | 'mounts' | 'env' | 'timeout_seconds'> {
  /** What the command leaves to be read afterwards. No folder that may hold it is lent. */
  report?: { pattern: string; mayBeIn: PathTest };
}

export interface Premises {
  sandbox: Sandbox;
  rooms: string;
  setups: SetupCache;
  memoryMegabytes: number;
  log: Logger;
}

/** A layout with all that `setup` made of it. */
export interface Prepared extends Pick<Survey, 'home' | 'runners'> {
  layout: Layout;
}

export type Preparation = Prepared | { failure: Outcome };

/** Where a checkout is, and the path by which the command knew it. */
export interface Whereabouts {
  folder: string;
  seenAs: string;
}

/** The runs of one verdict. The setups that they use stay in the cache until it is closed. */
export class Session {
  // Its own git process, so that audits never wait behind a checkout.
  private readonly git: GitRepository;
  private readonly leases: Lease[] = [];
  private readonly removals: Promise<void>[] = [];
  private usual?: Layout;
  private readonly failures = new Map<string, Outcome>();

  constructor(
    private readonly premises: Premises,
    private readonly repo: Repo,
    private readonly recipe: Recipe,
    private readonly signal: AbortSignal,
  ) {
    this.git = new GitRepository(repo.git.location);
  }

  /** The layout of the base, which most runs are so like that their checkouts can start as a copy of its. */
  async baseLayout(commit: string): Promise<Layout> {
    this.usual = await this.layoutOf(commit);
    return this.usual;
  }

  layoutOf(commit: string): Promise<Layout> {
    return layoutOf(this.git, commit);
  }

  readonly read: ReadText = async (entry) => {
    if (!entry || entry.source || entry.kind === 'folder' || entry.kind === 'symlink') return '';
    return new TextDecoder().decode(entry.content ?? (await this.git.blob(entry.id, MAX_TEXT_BYTES)));
  };

  /** Runs `setup`, or takes its result from the cache. A failure is remembered for that `attempt`. */
  async prepare(layout: Layout, attempt = 1): Promise<Preparation> {
    const { setup, setup_inputs } = this.recipe;
    if (!setup) return { layout };
    const inputs = setup_inputs ? await setupInputs(layout, setup, setup_inputs, this.read) : layout;
    let result = await this.setUp(setup, inputs, attempt);
    if ('exitCode' in result && !result.stopped && inputs.size < layout.size) {
      result = await this.setUp(setup, layout, attempt);
      if (!('exitCode' in result)) {
        const advice = 'setup failed on its setup_inputs alone, so it runs for each tree: list all that it reads';
        this.premises.log.warn({ repo: this.repo.name }, advice);
      }
    }
    if ('exitCode' in result) return { failure: result };
    const removed = new Set(result.removed);
    const kept = pick(layout, (path) => !removed.has(path));
    return { layout: overlay(kept, new Map(result.made)), home: result.home, runners: result.runners };
  }

  /** Runs a command with no network on a fresh checkout, which `collect` may read before it is removed. */
  async run<T>(
    { layout, home }: Prepared,
    { command, env }: Pick<Job, 'command' | 'env'>,
    collect: (outcome: Outcome, checkout: Whereabouts) => Promise<T>,
  ): Promise<T> {
    const loans = [...layout].flatMap(([path, { kind, source }]) =>
      kind === 'folder' && source ? { source, path: join('checkout', path) } : [],
    );
    if (home) loans.push({ source: home, path: 'home' });
    const room = await mkdtemp(join(this.premises.rooms, 'run-'));
    try {
      const outcome = await this.execute(layout, { command, room, loans, network: false, env });
      return await collect(outcome, { folder: join(room, 'checkout'), seenAs: this.seenAs(room) });
    } finally {
      const warn = (err: unknown): void => this.premises.log.warn({ err, room }, 'could not remove a checkout');
      this.removals.push(removeFolder(room).catch(warn));
    }
  }

  async close(): Promise<void> {
    this.git.close();
    await Promise.all(this.removals);
    for (const lease of this.leases.splice(0)) {
      await lease.release().catch((err) => this.premises.log.warn({ err }, 'could not trim the setup cache'));
    }
  }

  private async setUp(command: string, inputs: Layout, attempt: number): Promise<Survey | Outcome> {
    const { sandbox, setups } = this.premises;
    const { env = {}, mounts, report } = this.recipe;
    const toolchain = [sandbox.kind, process.version, process.arch];
    const key = digest([this.repo.name, command, env, mounts, report?.pattern, toolchain, fingerprint(inputs)], 43);
    const tried = `${attempt}:${key}`;
    const lease = await setups.lease(key, async (room) => {
      if (this.failures.has(tried)) return undefined;
      const outcome = await this.execute(inputs, { command, room, loans: [], network: true, env });
      if (outcome.exitCode !== 0 || outcome.stopped) return void this.failures.set(tried, outcome);
      await removeFolder(join(room, 'tmp'));
      const mayHoldReport = report?.mayBeIn ?? (() => false);
      return survey(room, inputs, { key, mayHoldReport, keepInputs: sandbox.pathOf(room) === room });
    });
    if (lease) this.leases.push(lease);
    return lease?.survey ?? (this.failures.get(tried) as Outcome);
  }

  private async execute(
    layout: Layout,
    job: Pick<Job, 'command' | 'room' | 'loans' | 'network' | 'env'>,
  ): Promise<Outcome> {
    const { sandbox, memoryMegabytes } = this.premises;
    const { mounts = [], timeout_seconds: timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = this.recipe;
    await furnish(job.room, layout, { git: this.git, signal: this.signal, seed: await this.seedFor(layout) });
    const outcome = await sandbox.run({ ...job, mounts, timeoutSeconds, memoryMegabytes, signal: this.signal });
    const output = stripVTControlCharacters(outcome.output).replaceAll(`${this.seenAs(job.room)}/`, '');
    return { ...outcome, output };
  }

  private async seedFor(layout: Layout): Promise<Seed | undefined> {
    const files = pick(this.usual ?? new Map(), (path) => this.usual?.get(path)?.kind === 'file');
    if (files.size < SEED_FROM_FILES || differences(files, layout).length > layout.size / 2) return undefined;
    const lease = await this.premises.setups.lease(fingerprint(files), async (room) => {
      await furnish(room, files, { git: this.git, signal: this.signal });
      return { made: [], removed: [], bytes: await bytesIn(room) };
    });
    if (lease) this.leases.push(lease);
    return lease && { layout: files, folder: join(lease.room, 'checkout') };
  }

  private seenAs(room: string): string {
    return join(this.premises.sandbox.pathOf(room), 'checkout');
  }
}
