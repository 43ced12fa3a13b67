import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import type { Logger } from 'pino';
import { carryOver } from './config/carry-over.js';
import { holdoutPaths, storePaths } from './config/private-paths.js';
import type { Config } from './config/schema.js';
import { findGitDir, requireGit } from './git/discover.js';
import { fingerprinter } from './git/fingerprint.js';
import { createMetrics, type Metrics } from './http/metrics.js';
import { openExecutor } from './lab/executor.js';
import { DEFAULT_THRESHOLD } from './lanes/lane.js';
import type { Notifier } from './notify/notifier.js';
import { createNotifier, type ReceiverConfig } from './notify/receivers.js';
import { createLocalQueue } from './queue/local.js';
import { openRepo } from './repos/open.js';
import type { SharedBundles } from './repos/repo.js';
import { requireDoubtCodes } from './reviews/doubt.js';
import type { Context, ServedRepo, Settings } from './service/context.js';
import { Departures } from './service/departures.js';
import { isPostgres } from './store/database.js';
import { openStore } from './store/open.js';
import type { Store } from './store/store.js';
import { makeDataFolder } from './support/data-folder.js';
import { digest } from './support/digest.js';
import { messageOf, SetupError, withKey } from './support/errors.js';
import type { EmbeddedWitness } from './witnesses/embedded.js';
import { chooseBackends } from './witnesses/registry.js';

const DEFAULT_MAX_WAITING_RUNS = 64;
const DEFAULT_LOOK_EVERY_TURNS = 3;
const DEFAULT_RETRYABLE_ALARM_SECONDS = 1800;

/** Opens the adapters that a configuration asks for. Each is handed to `onClose` as soon as it is open. */
export async function assemble(
  config: Config,
  embedded: Record<string, EmbeddedWitness>,
  log: Logger,
  onClose: (close: () => Promise<void>) => void,
): Promise<{ context: Context; metrics: Metrics }> {
  const receivers = receiversOf(config.notify ?? []);
  for (const [name, { doubts }] of Object.entries(config.repos)) requireDoubtCodes(`repos.${name}.doubts`, doubts);
  await requireGit();
  // Before anything is written, so that a start in the wrong folder leaves nothing there.
  for (const { path } of Object.values(config.repos)) if (path) await findGitDir(path);
  await carryOver(config, log);
  makeDataDir(config.data_dir);

  const store = await openStore(config.store);
  onClose(() => store.close());
  const repos = new Map<string, ServedRepo>();
  for (const [name, settings] of Object.entries(config.repos)) {
    const repo = await openRepo(name, settings, { dataDir: config.data_dir, sharedBundles: sharedBundlesIn(store) });
    onClose(() => repo.close());
    repos.set(name, { repo, fingerprint: fingerprinter(repo.git, repo.isBookkeeping) });
  }

  const { data_dir: dataDir, sandbox, runs } = config;
  const executor = await openExecutor({ dataDir, sandbox, runs, hidden: privatePaths(config), log });
  onClose(() => executor.close());
  const backendFor = chooseBackends(config, embedded, executor);
  // Audits and lanes need no sandbox, so the service starts without one, and refuses each run in the same words.
  if (runsCode(config)) await executor.check().catch((error) => log.warn(messageOf(error)));

  const queue = isPostgres(config.store)
    ? await (await import('./queue/postgres.js')).createPostgresQueue(config.store, log)
    : createLocalQueue();
  onClose(() => queue.close());
  const metrics = createMetrics(store);
  const departures = new Departures(store);
  const settings = settingsOf(config);
  const context = { store, queue, departures, repos, receivers, backendFor, settings, observer: metrics, log };
  return { context, metrics };
}

function settingsOf(config: Config): Settings {
  const { lanes, runs, goals, retention_days, repos, witnesses, kinds, citations, sandbox, tokens } = config;
  return {
    laneThreshold: lanes?.threshold ?? DEFAULT_THRESHOLD,
    // Half the cores, so that test runs leave room for the service itself.
    runConcurrency: runs?.concurrency ?? Math.ceil(availableParallelism() / 2),
    maxWaitingRuns: runs?.max_waiting ?? DEFAULT_MAX_WAITING_RUNS,
    retryableAlarmMs: (goals?.retryable_alarm_seconds ?? DEFAULT_RETRYABLE_ALARM_SECONDS) * 1000,
    retentionMs: retention_days && Math.round(retention_days * 86_400_000),
    rules: digest({ repos, witnesses, kinds, citations, sandbox }),
    judging: { witnesses, kinds, citations, sandbox },
    publicUrl: config.public_url,
    lookEveryTurns: lanes?.look_every_turns ?? DEFAULT_LOOK_EVERY_TURNS,
    queueIsShared: Object.keys(repos).length > 1 || tokens.filter(({ role }) => role !== 'reader').length > 1,
  };
}

/** By name, which is not made from the URL: what waits for a receiver is still sent after its URL is corrected. */
function receiversOf(configs: readonly ReceiverConfig[]): Map<string, Notifier> {
  const receivers = new Map<string, Notifier>();
  for (const [index, config] of configs.entries()) {
    const ordinal = configs.slice(0, index + 1).filter(({ type, name }) => type === config.type && !name).length;
    const name = config.name ?? (ordinal === 1 ? config.type : `${config.type}-${ordinal}`);
    if (receivers.has(name)) throw new SetupError(`notify[${index}].name ${name} is taken by an earlier receiver.`);
    const notifier = withKey(`notify[${index}]`, () => createNotifier(config));
    receivers.set(name, notifier);
  }
  return receivers;
}

function makeDataDir(folder: string): void {
  try {
    makeDataFolder(folder);
  } catch (error) {
    throw new SetupError(`The data_dir ${folder} cannot be written: ${messageOf(error)}.`);
  }
}

function sharedBundlesIn(store: Store): SharedBundles {
  return {
    add(repo, bytes, id = createHash('sha256').update(bytes).digest('hex')) {
      return store.transact([], ({ bundles }) => bundles.add(repo, id, bytes, Date.now()));
    },
    list: (repo) => store.bundles.list(repo),
    read: (repo, id) => store.bundles.read(repo, id),
  };
}

function privatePaths(config: Config): string[] {
  const repos = Object.values(config.repos).flatMap(({ path }) => path ?? []);
  return [config.file ?? [], storePaths(config), holdoutPaths(config), repos].flat();
}

function runsCode({ repos, witnesses = {} }: Config): boolean {
  return (
    Object.values(repos).some(({ tests }) => tests) || Object.values(witnesses).some(({ type }) => type === 'command')
  );
}
