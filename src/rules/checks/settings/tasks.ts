import { posix } from 'node:path';
import { wordsOf } from '../../../project/commands/words.js';
import { isInstalled } from '../../../project/roles/dependencies.js';
import type { Layout, ReadText } from '../../../project/trees/layout.js';
import { scriptsOf } from '../../../project/trees/manifests.js';
import { nameMatcher } from '../../../support/globs.js';

/** A package's script, or a target of a Makefile or justfile. */
export interface Task {
  name: string;
  /** The file that declares it. */
  path: string;
  /** For a shell. A target's prerequisites are in it as a call of `make`. */
  commands: string;
  isDefault?: boolean;
}

const MAKEFILE = /(^|\/)(\.?[Jj]ustfile|(GNU)?[Mm]akefile|[^/]+\.mk)$/;
const RUNS_SCRIPTS = /\b(npm|pnpm|yarn|bun|composer|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna)\b|--run\b/;
const RUNS_TARGETS = /\b(g?make|just|MAKE)\b/;
const INSTALLS = /\b(npm (ci|i)|install|yarn\s*$)/;
const ASSIGNMENT = /^(?:export )?(\w+)[ \t]*[:?+]?=[ \t]*(.*)/gm;
const RULE = /^([\w@][^:=\n]*):(?!=)(.*)((?:\n(?:[ \t].*)?)*)/gm;
const MAX_FILES = 1000;

export async function tasksIn(layout: Layout, read: ReadText): Promise<Task[]> {
  const declares = (path: string): boolean => MAKEFILE.test(path) || /(^|\/)(package|composer)\.json$/.test(path);
  const paths = [...layout.keys()].filter((path) => declares(path) && !isInstalled(path)).slice(0, MAX_FILES);
  const lists = paths.map(async (path) => {
    const text = await read(layout.get(path));
    return MAKEFILE.test(path)
      ? targetsOf(path, text)
      : scriptsOf(text).map(([name, commands]) => ({ name, path, commands }));
  });
  return (await Promise.all(lists)).flat();
}

/** Whether one step of a shell command, run in `folder`, starts a task. */
export function starts(step: string, folder: string): (task: Task) => boolean {
  const [runsScripts, runsTargets] = [RUNS_SCRIPTS.test(step), RUNS_TARGETS.test(step)];
  const words = wordsOf(step).map((word) => word.replace(/^npm:/, ''));
  if (INSTALLS.test(step)) words.push('install', 'prepare');
  const isNamed = nameMatcher(words);
  const namesNoTarget = words.filter((word) => !word.startsWith('-')).length === 1;
  return ({ name, path, isDefault = false }) => {
    if (!MAKEFILE.test(path)) return runsScripts && (isNamed(name) || isNamed(name.replace(/^(pre|post)/, '')));
    return runsTargets && (isNamed(name) || (isDefault && namesNoTarget && posix.dirname(path) === folder));
  };
}

function targetsOf(path: string, makefile: string): Task[] {
  const text = makefile.replaceAll('\r', '').replaceAll('\\\n', ' ');
  const variables = new Map([...text.matchAll(ASSIGNMENT)].map(([, name, value]) => [name, value]));
  const expand = (words: string): string =>
    words.replace(/\$[({](\w+)[)}]/g, (whole, name) => variables.get(name) ?? whole);
  return [...text.matchAll(RULE)].flatMap(([, names = '', needs = '', recipe = ''], index) => {
    const commands = expand(expand(`${needs.trim() && `make ${needs}`}${recipe.replace(/^\s+[@+-]*/gm, '\n')}`));
    return wordsOf(names).map((name) => ({ name: name.replace(/^@/, ''), path, commands, isDefault: index === 0 }));
  });
}
