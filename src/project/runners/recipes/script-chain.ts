import { posix } from 'node:path';
import { shellLine } from '../../../support/shell.js';
import { scriptCallIn, scriptsIn, workspacePackages } from '../../commands/scripts.js';
import { runnerIn } from '../../commands/starts.js';
import { type Step, stepsOf } from '../../commands/steps.js';
import type { Project } from '../../trees/project.js';
import { RUNNERS } from '../registry.js';
import type { Runner } from '../runner.js';
import { coverageToolIn } from './coverage-tools.js';

/** One link of the chain that `npm test` runs. */
export interface Link {
  folder: string;
  /** With any pipe or `||` that follows it. */
  text: string;
  /** What joins it to the next. */
  end: string;
  /** The script that it calls, or the program that it starts. */
  name: string;
  /** The programs that it comes to, each with its arguments. */
  programs: string[][];
  /** Where it starts a runner. */
  tests?: TestLink;
}

export interface TestLink {
  runner: Runner;
  args: string[];
  /** The step that starts the runner, with no coverage tool around it and no pipe after it. */
  bare: string;
  /** A script that is this step and no more, so that flags can be passed to it. */
  script?: string;
  /** The coverage tool that was around it. */
  coverageTool?: { name: string; isGate: boolean };
}

const MAX_DEPTH = 10;
const VARIABLES = /^(?:(?:cross-env|env)\s+)?((?:\w+=(?:"[^"]*"|'[^']*'|\S*)\s+)*)/;
const PLACEHOLDER = /no test specified|^\s*(echo\b[^;&|]*|exit 0|true)?\s*$/;

/** The links of a package's `test` script and its hooks. A script that it calls is opened where that leads to tests. */
export async function chainOf(project: Project, folder: string, name = 'test', depth = 0): Promise<Link[]> {
  const scripts = await scriptsIn(project, folder);
  if (depth > MAX_DEPTH || PLACEHOLDER.test(scripts.get(name) ?? '')) return [];
  const lines = [`pre${name}`, name, `post${name}`].flatMap((one) => scripts.get(one) ?? []);
  const links = await linksOf(lines.join(' && '), project, folder, depth);
  const [only] = links;
  if (only?.tests && links.length === 1 && only.tests.bare === lines.join()) only.tests.script = name;
  return links;
}

export async function linksOf(line: string, project: Project, folder: string, depth = 0): Promise<Link[]> {
  const steps = stepsOf(line);
  // Its parts would not mean the same alone.
  if (steps.some(({ end, text }) => end === '(' || /^(if|for|while|case|\{)\s/.test(text))) {
    return [{ folder, text: line, end: '&&', name: 'test', programs: steps.map(({ words }) => words) }];
  }
  const links: Link[] = [];
  let current = folder;
  for (const group of pipelinesOf(steps)) {
    const [program, target = '$HOME'] = group[0]?.words ?? [];
    const next = program === 'cd' ? posix.join(current, target).replace(/\/$/, '') : undefined;
    if (next && project.hasFolder(next)) current = next;
    else links.push(...(await open(group, project, current, depth)));
  }
  return links;
}

function pipelinesOf(steps: readonly Step[]): Step[][] {
  const groups: Step[][] = [[]];
  for (const step of steps) {
    groups.at(-1)?.push(step);
    if (!step.end.startsWith('|')) groups.push([]);
  }
  return groups.filter((group) => group.length > 0);
}

async function open(group: Step[], project: Project, folder: string, depth: number): Promise<Link[]> {
  const text = group.map((step, at) => (at < group.length - 1 ? `${step.text} ${step.end}` : step.text)).join(' ');
  const [first = ''] = group.map((step) => step.text);
  const [prefix = '', variables = ''] = VARIABLES.exec(first) ?? [];
  const { rest, coverageTool } = await coverageToolIn(first.slice(prefix.length), project.within(folder));
  const words = stepsOf(rest)[0]?.words ?? [];
  const program = words.find((word) => word !== 'npx' && !word.startsWith('-')) ?? '';
  const end = group.at(-1)?.end === '&' ? '&' : '&&';
  const link: Link = { folder, text, end, name: posix.basename(program), programs: [words] };

  const call = scriptCallIn(words, await scriptsIn(project, folder));
  if (!call) {
    const started = runnerIn(words) ?? (await runnerLoadedBy(words, project.within(folder)));
    return [started?.runner.script ? { ...link, tests: { ...started, bare: variables + rest, coverageTool } } : link];
  }
  const places = call.inWorkspace ? await workspacePackages(project.within(folder)) : [call.folder ?? '.'];
  const inner: Link[] = [];
  for (const place of places) {
    for (const name of call.names) inner.push(...(await chainOf(project, posix.join(folder, place), name, depth + 1)));
  }
  if (!inner.some(({ tests }) => tests)) {
    return [{ ...link, name: call.names.join('-') || link.name, programs: inner.flatMap(({ programs }) => programs) }];
  }
  const more = call.args.length > 0 ? ` ${shellLine(call.args)}` : '';
  return inner.map((one) => {
    const wrapped = { ...one, text: coverageTool && one.tests ? text : variables + one.text };
    if (!one.tests || (!variables && !more && !coverageTool)) return wrapped;
    const tests = {
      ...one.tests,
      args: [...one.tests.args, ...call.args],
      bare: variables + one.tests.bare + more,
      script: variables || more ? undefined : one.tests.script,
      coverageTool: coverageTool ?? one.tests.coverageTool,
    };
    return { ...wrapped, tests };
  });
}

/** `node test.js` runs tests where that file loads a runner that needs no program of its own. */
async function runnerLoadedBy([program, ...args]: string[], project: Project) {
  if (program !== 'node' && program !== 'tsx') return undefined;
  const operands = args.filter((arg) => !arg.startsWith('-')).map((arg) => posix.normalize(arg));
  const file = operands
    .flatMap((path) => [path, `${path}.js`, `${path}/index.js`])
    .findLast((path) => project.has(path));
  const text = await project.text(file ?? '');
  const runner = RUNNERS.find(({ loadedBy }) => loadedBy?.test(text));
  return runner && { runner, args };
}
