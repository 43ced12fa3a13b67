import { posix } from 'node:path';
import { shellLine } from '../../support/shell.js';
import { RUNNERS } from '../runners/registry.js';
import type { Runner } from '../runners/runner.js';
import type { Project } from '../trees/project.js';
import { scriptCallIn, scriptsIn, workspacePackages } from './scripts.js';
import { stepsOf } from './steps.js';

/** A place where a command starts a runner. */
export interface Start {
  runner: Runner;
  /** From the checkout's root, which is `.`. */
  folder: string;
  args: string[];
}

const MAX_SCRIPTS = 2000;
const MAX_DEPTH = 10;
/** Programs that start the one that is named among their arguments. */
const WRAPPER =
  /^(npx|pnpx|bunx|pnpm|yarn|corepack|npm|node|tsx|c8|nyc|cross-env|dotenv|env|timeout|xvfb-run|python[\d.]*|coverage|uv|poetry|pdm|hatch|pipenv)$/;
const INSTALLS = /^(add|install|i|remove)$/;

/** The runner that one step starts, directly or through a wrapper such as `npx` or `c8`. */
export function runnerIn(words: readonly string[]): Omit<Start, 'folder'> | undefined {
  for (const [at, word] of words.entries()) {
    const program = posix.basename(word).replace(/\.[cm]?js$/, '');
    const args = words.slice(at + 1);
    // A script of the project, such as `test/jest.js`, is not the runner.
    const isOwnScript = /\.[cm]?js$/.test(word) && !word.includes('node_modules');
    const runner = RUNNERS.find((one) => one.program?.test(program) && (one.runsTests?.(args) ?? true));
    if (runner && !isOwnScript) return { runner, args };
    if (at === 0 ? !WRAPPER.test(program) : INSTALLS.test(word)) return undefined;
  }
  return undefined;
}

/** Follows a command through package scripts, shell scripts and Makefiles to the runners that it starts. */
export async function findStarts(command: string, project: Project): Promise<Start[]> {
  const starts: Start[] = [];
  const followed = new Set<string>();

  async function follow(script: string, from: string, depth: number): Promise<void> {
    if (depth > MAX_DEPTH || followed.size > MAX_SCRIPTS || followed.has(`${from}\0${script}`)) return;
    followed.add(`${from}\0${script}`);
    let folder = from;
    const outer: string[] = [];
    for (const { words, end } of stepsOf(script)) {
      if (words[0] === 'cd') folder = folderAfterCd(folder, words[1]);
      else if (words.length > 0) await visit(words, folder, depth + 1);
      if (end === '(') outer.push(folder);
      if (end === ')') folder = outer.pop() ?? folder;
    }
  }

  function folderAfterCd(folder: string, target = ''): string {
    const next = posix.join(folder, target).replace(/\/$/, '');
    return project.hasFolder(next) ? next : folder;
  }

  async function visit(words: string[], folder: string, depth: number): Promise<void> {
    const call = scriptCallIn(words, await scriptsIn(project, folder));
    const started = call ? undefined : runnerIn(words);
    if (started) starts.push({ ...started, folder });
    else if (call) {
      const places = call.inWorkspace ? await workspacePackages(project.within(folder)) : [call.folder ?? '.'];
      for (const place of places.map((one) => folderAfterCd(folder, one))) {
        const scripts = await scriptsIn(project, place);
        for (const name of call.names) {
          await follow(scripts.get(`pre${name}`) ?? '', place, depth);
          if (scripts.has(name)) await follow(`${scripts.get(name)} ${shellLine(call.args)}`, place, depth);
        }
      }
    } else await follow(await shellScriptOf(words, project.within(folder)), folder, depth);
  }

  await follow(command, '.', 0);
  return starts;
}

/** The shell lines that a step runs in turn. Empty where it runs none that can be read. */
async function shellScriptOf([program = '', ...args]: string[], project: Project): Promise<string> {
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const [first = ''] = operands;
  if (program === 'make') return recipesOf(await project.text('Makefile'), operands);
  if (program === 'yarn' && first === 'exec') return args.slice(1).join(' ');
  const isShell = /^(ba|da|z)?sh$/.test(posix.basename(program));
  if (isShell && args.some((arg) => /^-\w*c$/.test(arg))) return first;
  const text = await project.text(posix.normalize(isShell ? first : program));
  const isShellScript = isShell || program.endsWith('.sh') || /^#!.*sh\b/.test(text);
  return isShellScript ? text.replace(/"\$@"|\$[@*]/g, () => shellLine(args.slice(isShell ? 1 : 0))) : '';
}

function recipesOf(makefile: string, targets: readonly string[]): string {
  const rules = [...makefile.matchAll(/^([\w./-]{1,100}) ?:(?!=)(.*)((?:\n\t.*)*)/gm)];
  const wanted = new Set(targets);
  const lines: string[] = [];
  for (const target of wanted) {
    const [, , needs = '', recipe = ''] = rules.find(([, name]) => name === target) ?? [];
    for (const need of needs.match(/\S+/g) ?? []) wanted.add(need);
    // Each line has a shell of its own, so a `cd` ends with it.
    lines.push(recipe.replaceAll('\\\n', ' ').replace(/^\t[@-]*(.*)$/gm, '($1)'));
  }
  return lines.join('\n');
}
