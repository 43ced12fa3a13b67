import { mkdir, mkdtemp, readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { TestsConfig } from '../../../schemas/config.js';
import { KEYCHAINS, ownersPath, PROGRAM_HOMES } from '../../agents/homes.js';
import { type AgentName, programIn } from '../../agents/programs.js';
import type { Checkout } from '../../client/checkout.js';
import { stateFolder } from '../../config/data-dir.js';
import { holdoutPaths, storePaths } from '../../config/private-paths.js';
import type { Config } from '../../config/schema.js';
import { discoverRepo, worktreesOf } from '../../git/discover.js';
import { removeFolder } from '../../lab/disk.js';
import { DEFAULT_SANDBOX, wallBuilderOf } from '../../lab/sandbox/kinds.js';
import { isWithin } from '../../lab/sandbox/toolchains.js';
import type { Confined, Launch, WallBuilder, Walls } from '../../lab/sandbox/walls.js';
import { runsRoot } from '../../lab/slot.js';
import { SetupError } from '../../support/errors.js';
import { startTimeOf } from '../../support/processes.js';
import { quote } from '../../support/text.js';
import type { Role } from '../budget.js';
import type { Emit } from '../events.js';
import type { LoopOptions, Program } from '../options.js';
import { PNPM_STORE, usePnpmStore } from './pnpm-store.js';
import { javaVariables, makePrivateHome } from './private-home.js';
import { installation, ownersSecrets, pathWithoutLinks, realPathOf, toolsInTemp } from './reach.js';
import { RunLater } from './run-later.js';

/** Where one program works. */
export interface Site {
  root: string;
  /** Where a preset's private home is made. */
  home: string;
  /** Given where git is later run in `root` itself, outside the walls. */
  checkout?: Checkout;
}

/** The name of a private home, beside the folder in which its program works. */
export const HOME_FOLDER = '.loopgate-home';

export type Confine = (launch: Launch) => Promise<Confined>;

interface Surroundings {
  checkout: Checkout;
  checkoutId: string;
  config?: Config;
  options: LoopOptions;
  env: NodeJS.ProcessEnv;
}

/** One part of a program's walls, with the variables that go with it and what is to be done once the program has ended. */
interface Part extends Partial<Pick<Walls, 'writable' | 'readOnly' | 'hidden'>> {
  env?: NodeJS.ProcessEnv;
  close?(): Promise<void>;
}

/** Decides what each program of one run may reach. docs/walls.md has the same as a table. */
export class Enclosure {
  readonly ownersCheckout: Site;
  /** It is kept for its caches, and since installed packages can point into it. */
  readonly setupHome: string;
  /** All that is kept for this checkout's programs. */
  private readonly folder: string;
  private readonly home: string;
  private readonly hidden: string[];

  private constructor(
    private readonly given: Surroundings,
    private readonly builder?: WallBuilder,
  ) {
    const { checkout, checkoutId, config, env } = given;
    this.folder = join(stateFolder(), 'agents', checkoutId);
    this.setupHome = join(stateFolder(), 'setup-homes', checkoutId);
    this.ownersCheckout = { root: checkout.root, home: join(this.folder, 'home'), checkout };
    this.home = env.HOME || homedir();
    const runs = config?.data_dir ? runsRoot(config.data_dir, config.sandbox) : [];
    this.hidden = [stateFolder(), storePaths(config ?? {}), runs, config?.walls?.hidden ?? []].flat();
  }

  /** Throws where the run has a program to start, and the walls do not hold. */
  static async open(given: Surroundings): Promise<Enclosure> {
    const { config, options } = given;
    const builder = await wallBuilderOf(config?.sandbox ?? DEFAULT_SANDBOX);
    const programs = [options.agent, options.examiner, options.reviewer].filter((one) => one?.command.length);
    if (programs.length > 0) await builder?.check();
    if (!builder && programs.some((one) => one?.preset))
      throw new SetupError('A preset that may run any command needs walls, and the config has `sandbox: none`.');
    const enclosure = new Enclosure(given, builder);
    for (const path of [...holdoutPaths(config ?? {}), options.holdoutFolder ?? []].flat())
      await enclosure.hideHoldout(resolve(path), `the held-out tests in ${path}`, options.onEvent);
    return enclosure;
  }

  /** Warns of held-out tests in the checkout that cannot be hidden. `what` names them. */
  async hideHoldout(path: string, what: string, emit?: Emit): Promise<void> {
    const { checkout } = this.given;
    const isInside = checkout.contains(realPathOf(path));
    const tracked = ['--literal-pathspecs', 'ls-files', '--', realPathOf(path)];
    if (isInside && !this.builder) {
      emit?.({ type: 'warning', text: `${what} are in the checkout, where the agent can read them.` });
    } else if (isInside && (await checkout.read(tracked))) {
      emit?.({ type: 'warning', text: `${what} are tracked by git, so the agent can read them.` });
    } else this.hidden.push(path);
  }

  /** A new folder that is hidden from every program. Those that a killed run has left are removed. */
  async makeScratch(): Promise<string> {
    const parent = join(this.folder, 'scratch');
    await mkdir(parent, { recursive: true, mode: 0o700 });
    for (const name of await readdir(parent)) {
      const pid = Number.parseInt(name, 10);
      if (pid !== process.pid && !(await startTimeOf(pid))) await removeFolder(join(parent, name));
    }
    return mkdtemp(join(parent, `${process.pid}-`));
  }

  /** The walls of the agent or a reader. Undefined under `sandbox: none`. */
  around(role: Role, { preset, command }: Program, site: Site, emit: Emit): Confine | undefined {
    // A reader's session would be recorded in the owner's home folder, where the agent could read it.
    const program = preset ?? (role === 'agent' ? undefined : programIn(command));
    return this.confining({ keepsMachine: !preset }, async (env) => [
      await this.common(site.root, Boolean(preset)),
      ...(preset ? [this.tight(site.root, env, preset), await this.committing(env)] : [{ writable: [this.setupHome] }]),
      ...(program ? [this.pnpm(site.root, site.home)] : []),
      ...(preset && site.checkout ? [await this.runLater(site.checkout, role, emit)] : []),
      ...(program ? [await this.privateHome(program, Boolean(preset), role, site, env)] : []),
    ]);
  }

  /** `setup` runs the install scripts of an agent's work, and git is run in `root` afterwards. */
  aroundSetup(root: string, setup: TestsConfig): Confine | undefined {
    const readOnly = [join(root, '.git'), ...(setup.mounts ?? [])];
    return this.confining({ keepsMachine: false, setup }, async (env) => [
      await this.common(root, true),
      { ...this.tight(root, { ...this.given.env, ...env }), readOnly: toolsInTemp(env, this.home) },
      { writable: [this.setupHome], readOnly, env: javaVariables(this.setupHome, env) },
      this.pnpm(root, this.setupHome),
    ]);
  }

  private confining(
    kind: Pick<Walls, 'keepsMachine' | 'setup'>,
    partsFor: (env: NodeJS.ProcessEnv) => Promise<Part[]>,
  ): Confine | undefined {
    const { builder } = this;
    if (!builder) return undefined;
    return async ({ command, cwd, env }) => {
      const scratch = await this.makeScratch();
      const parts: Part[] = [{ close: () => removeFolder(scratch) }];
      const close = async (): Promise<void> => {
        for (const part of parts.toReversed()) await part.close?.();
      };
      try {
        parts.push(...(await partsFor(env)));
        const launch = { command, cwd, env: Object.assign({}, env, ...parts.map((part) => part.env)) };
        const confined = await builder.confine(launch, { ...kind, ...this.pathsOf(parts) }, scratch);
        parts.push({ close: () => confined.close() });
        return { ...confined, close };
      } catch (error) {
        await close();
        throw error;
      }
    };
  }

  /** What the configuration opens is open, unless it is loopgate's own. */
  private pathsOf(parts: readonly Part[]): Pick<Walls, 'writable' | 'readOnly' | 'hidden'> {
    const { readable = [], writable = [] } = this.given.config?.walls ?? {};
    const all = (access: 'writable' | 'readOnly' | 'hidden'): string[] => parts.flatMap((part) => part[access] ?? []);
    const without = (paths: string[], opened: string[]): string[] =>
      paths.filter((path) => !opened.map(realPathOf).includes(realPathOf(path)));
    return {
      writable: [...all('writable'), ...writable],
      readOnly: without([...all('readOnly'), ...readable], writable),
      hidden: [...this.hidden, ...without(all('hidden'), [...readable, ...writable])],
    };
  }

  /** For every program. */
  private async common(root: string, isTight: boolean): Promise<Part> {
    const { checkout, config } = this.given;
    const gitDirs = [checkout.gitDir, await checkout.commonGitDir()];
    const file = config?.file ? [config.file] : [];
    if (root === checkout.root) {
      // `git add --all` fails on a hidden file, so the config stays in view unless it is ignored or has tokens to keep.
      const isPrivate = async (path: string): Promise<boolean> =>
        !checkout.contains(realPathOf(path)) ||
        (config?.tokens.length !== 0 && !(await checkout.read(['ls-files', '--', realPathOf(path)])));
      const hidden = file[0] && (await isPrivate(file[0])) ? file : [];
      return { writable: [root, ...gitDirs], readOnly: [...installation(root), ...(isTight ? file : [])], hidden };
    }
    const repo = discoverRepo(checkout.root);
    // A workspace keeps its large files with the owner's.
    const writable = [root, join(gitDirs[1] as string, 'lfs')];
    const readOnly = [...installation(root), checkout.root, ...gitDirs, ...(repo ? worktreesOf(repo) : [])];
    return { writable, readOnly, hidden: file };
  }

  /** For a program that does not keep the rest of the machine. */
  private tight(root: string, env: NodeJS.ProcessEnv, program?: AgentName): Part {
    const owners = (place: string): string => ownersPath(place, this.home, env);
    return {
      writable: program && PROGRAM_HOMES[program].usesKeychain ? [owners(KEYCHAINS)] : [],
      readOnly: [this.setupHome, ...toolsInTemp(env, this.home).filter((path) => !isWithin(root, path))],
      hidden: ownersSecrets(owners, env, program),
      env: { PATH: pathWithoutLinks(env) },
    };
  }

  /** The owner's keys are hidden, so signing would fail. And an identity can depend on where the home folder is. */
  private async committing(env: NodeJS.ProcessEnv): Promise<Part> {
    const { checkout, config } = this.given;
    const opened = [config?.walls?.readable ?? [], config?.walls?.writable ?? []].flat();
    const canSign = ['.ssh', '.gnupg'].some((place) => opened.some((path) => isWithin(join(this.home, place), path)));
    const identity = (await checkout.settings()).filter(([name]) => /^user\.(name|email)$/.test(name));
    const settings = [...identity, ...(canSign ? [] : [['commit.gpgsign', 'false']])];
    const words = settings.map((setting) => `'${setting.join('=').replaceAll("'", "'\\''")}'`);
    return { env: { GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS ?? [], words].flat().join(' ') } };
  }

  private async runLater(checkout: Checkout, role: Role, emit: Emit): Promise<Part> {
    const isReader = role !== 'agent';
    // A reader commits nothing, so every file that it writes is its work.
    const guard = await RunLater.in(checkout, isReader || Boolean(this.given.options.snapshot));
    const close = async (): Promise<void> => {
      const folder = isReader ? await this.makeScratch() : join(this.folder, 'moved');
      const moved = await guard.moveNewOnesTo(folder);
      if (isReader) return removeFolder(folder);
      for (const { from, to } of moved) {
        const name = quote(relative(checkout.root, from));
        const text = `${name} appeared during the turn, and could run a command outside the walls. It is now ${quote(to, 300)}.`;
        emit({ type: 'warning', text });
      }
    };
    return { writable: guard.holders, readOnly: guard.readOnly, close };
  }

  private pnpm(root: string, home: string): Part {
    return usePnpmStore(root, join(home, PNPM_STORE), ownersPath(PNPM_STORE, this.home, this.given.env));
  }

  private privateHome(
    program: AgentName,
    isPreset: boolean,
    role: Role,
    { home }: Site,
    env: NodeJS.ProcessEnv,
  ): Promise<Part> {
    const owners = (place: string): string => ownersPath(place, this.home, env);
    const { hidden } = this.pathsOf([{ hidden: ownersSecrets(owners, env, program) }]);
    const [kept, shared] = [join(this.folder, role), this.given.config?.walls?.writable ?? []];
    return makePrivateHome(
      {
        program,
        isPreset,
        folder: home,
        setupHome: this.setupHome,
        kept,
        keepsRecords: role === 'agent',
        owners,
        hidden,
        shared,
      },
      env,
    );
  }
}
