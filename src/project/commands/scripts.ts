import { posix } from 'node:path';
import { isInstalled } from '../roles/dependencies.js';
import { globs } from '../runners/file-patterns.js';
import { listOf, settingsIn } from '../runners/settings.js';
import { scriptsOf, tableOf, valueAt } from '../trees/manifests.js';
import type { Project } from '../trees/project.js';

/** A command that runs scripts of package.json. */
export interface ScriptCall {
  names: string[];
  /** What it adds to the end of the script. */
  args: string[];
  /** The folder whose scripts it runs, where it names one. */
  folder?: string;
  /** It runs the script of each package in the workspace. */
  inWorkspace: boolean;
}

const MANAGER = /^(npm|pnpm|yarn|bun)$/;
const FOLDER_FLAG = /^(--prefix|--cwd|--dir|-C)$/;
const FILTER_FLAG = /^(--workspace|-w|--filter|-F)$/;
const ALL_PACKAGES = /^(--workspaces|-ws|-r|--recursive|workspaces|--workspace=.*|--filter=.*)$/;
const MAX_PACKAGES = 500;

export function scriptCallIn(words: readonly string[], scripts: ReadonlyMap<string, string>): ScriptCall | undefined {
  const [program = '', ...rest] = words[0] === 'corepack' || words[0] === 'npx' ? words.slice(1) : words;
  const operands = rest.filter((word) => !word.startsWith('-'));
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) {
    const pathOf = (name: string): string => name.replaceAll(':', '/');
    const matching = (pattern: string): string[] => {
      const isMatch = globs([pathOf(pattern)]);
      return [...scripts.keys()].filter((name) => isMatch(pathOf(name)));
    };
    return { names: operands.filter(Boolean).flatMap(matching), args: [], inWorkspace: false };
  }
  if (/^(turbo|lerna)$/.test(program)) {
    return { names: operands.filter((word) => word !== 'run'), args: [], inWorkspace: true };
  }
  if (program === 'node' && rest[0] === '--run') return { names: rest.slice(1, 2), args: [], inWorkspace: false };
  return MANAGER.test(program) ? managerCall(program, rest, scripts) : undefined;
}

function managerCall(manager: string, words: string[], scripts: ReadonlyMap<string, string>): ScriptCall | undefined {
  const call: ScriptCall = { names: [], args: [], inWorkspace: false };
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    // Only npm reads its own flags after the script's name.
    if (call.names.length > 0 && (word === '--' || manager !== 'npm')) {
      call.args = word === '--' ? rest : [word, ...rest];
      break;
    }
    if (FOLDER_FLAG.test(word)) call.folder = rest.shift();
    else if (FILTER_FLAG.test(word) || word === 'workspace') call.inWorkspace = rest.shift() !== undefined;
    else if (ALL_PACKAGES.test(word)) call.inWorkspace = true;
    else if (!word.startsWith('-') && !/^(run|run-script|foreach)$/.test(word)) {
      if (call.names.length > 0) call.args.push(word);
      else call.names.push(word === 't' ? 'test' : word);
    }
  }
  const [name = ''] = call.names;
  if (manager === 'bun' && words[0] === 'test') return undefined;
  return call.inWorkspace || call.folder || scripts.has(name) ? call : undefined;
}

export async function scriptsIn(project: Project, folder: string): Promise<Map<string, string>> {
  return new Map(scriptsOf(await project.text(posix.join(folder, 'package.json'))));
}

/** The folders of an npm, Yarn, Bun or pnpm workspace's packages. */
export async function workspacePackages(project: Project): Promise<string[]> {
  const { workspaces } = tableOf(await project.text('package.json')) ?? {};
  const { packages } = await settingsIn(project, /^pnpm-workspace\.yaml$/);
  const listed = listOf(packages ?? valueAt(workspaces, ['packages']) ?? workspaces);
  const isPackage = globs(listed.map((glob) => glob.replace(/\/$/, '')));
  return project
    .matching(/\/package\.json$/)
    .map((path) => posix.dirname(path))
    .filter((folder) => isPackage(folder) && !isInstalled(folder))
    .slice(0, MAX_PACKAGES);
}
