import { posix } from 'node:path';
import { shellLine } from '../../support/shell.js';
import { oneLine } from '../../support/text.js';
import { programOf, runnerIn } from '../commands/programs.js';
import { workspacePackages } from '../commands/scripts.js';
import { statementsOf } from '../commands/statements.js';
import { type Step, trace, wayTo } from '../commands/trace.js';
import type { Project } from '../trees/project.js';
import type { Candidate } from './candidate.js';
import { checkerIn, checkingForm, emits, kindOfName, type Toolchain } from './checkers.js';
import { makeCandidates, scriptCandidates, settingsCandidates } from './declared.js';
import { obstacleOf } from './obstacles.js';
import { workflowCandidates } from './workflows.js';

/** One statement of shell, and the folder that it runs in. */
export interface Part {
  text: string;
  folder: string;
}

/** A check of the project's own, in a form that can fail. */
export interface FoundCheck {
  name: string;
  parts: Part[];
  /** Whose install it needs. */
  toolchains: Toolchain[];
  /** The known checkers that it starts. */
  tools: string[];
}

export interface UngatedCheck {
  name: string;
  /** A few words with no full stop, such as "it needs the network". */
  reason: string;
}

export interface ProjectChecks {
  checks: FoundCheck[];
  ungated: UngatedCheck[];
}

const MAX_CANDIDATES = 300;
const MAX_DEPTH = 10;
/** These neither check nor build. */
const GLUE =
  /^(echo|printf|cd|export|set|source|\.|true|:|exit|test|\[|rm|rimraf|del(-cli)?|premove|mkdirp?|cp|mv|chmod|shx|cat|ls|tee)$/;
const CANNOT_FAIL = /\|\|\s*(true|:|exit 0|echo\b[^;&|]*)\s*$/;
const TOOLCHAINS: [Toolchain, RegExp][] = [
  ['node', /^(npm|pnpm|yarn|bun|npx|node|tsx)$/],
  ['python', /^(python[\d.]*|uv|poetry)$/],
  ['go', /^go$/],
  ['cargo', /^cargo$/],
];

/**
 * The project's lint, type, format and build checks that none of the `gated` commands comes to. They are read from
 * package scripts, workflows, the Makefile and checkers' settings. `more` are looked at first.
 */
export async function findChecks(
  project: Project,
  gated: readonly string[],
  more: readonly Candidate[] = [],
): Promise<ProjectChecks> {
  const finder = new Finder(project);
  for (const command of gated) finder.cover(leavesOf(await trace(command, project)).filter((step) => !mends(step)));
  const ofPackages: Candidate[] = [];
  for (const folder of await workspacePackages(project)) ofPackages.push(...(await scriptCandidates(project, folder)));
  const scripts = await partsFirst(await scriptCandidates(project, '.'), project);
  const others = [...(await workflowCandidates(project)), ...(await makeCandidates(project)), ...ofPackages];
  const all = [...more, ...scripts, ...others, ...(await settingsCandidates(project))].slice(0, MAX_CANDIDATES);
  // What is only implied, or is known not to work, must not take the place of the real thing.
  const rank = ({ isImplied, obstacle }: Candidate): number => (obstacle ? 2 : Number(isImplied === true));
  for (const candidate of all.sort((a, b) => rank(a) - rank(b))) await finder.add(candidate);
  return finder;
}

/** Whether a command mends what it finds, and so passes where its checking form would not. */
export async function mendsFiles(command: string, project: Project): Promise<boolean> {
  return leavesOf(await trace(command, project)).some(mends);
}

/** A name for a witness, which none of `taken` has. */
export function checkName(wanted: string, taken: readonly string[]): string {
  const dashed =
    wanted
      .replace(/[^A-Za-z0-9]+/g, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 90) || 'check';
  let name = dashed;
  for (let count = 2; taken.includes(name); count++) name = `${dashed}-${count}`;
  return name;
}

/** So that a script that only calls others, or that mends what another checks, finds its steps taken. */
async function partsFirst(candidates: Candidate[], project: Project): Promise<Candidate[]> {
  const weights = new Map<Candidate, number>();
  for (const one of candidates) {
    const steps = await trace(one.line, project, one.folder);
    const calls = steps.filter(({ call }) => call).length;
    weights.set(one, calls + (steps.some(mends) ? 1000 : 0));
  }
  return candidates.sort((a, b) => (weights.get(a) ?? 0) - (weights.get(b) ?? 0));
}

class Finder implements ProjectChecks {
  readonly checks: FoundCheck[] = [];
  readonly ungated: UngatedCheck[] = [];
  /** The steps that are gated or named already. */
  private readonly taken = new Set<string>();

  constructor(private readonly project: Project) {}

  cover(steps: readonly Step[]): void {
    for (const step of steps) this.taken.add(keyOf(step)).add(toolKeyOf(step));
  }

  async add(candidate: Candidate): Promise<void> {
    const all = leavesOf(await trace(candidate.line, this.project, candidate.folder));
    const isNew = (step: Step): boolean => !this.isTaken(step, candidate) && !runnerIn(step.runs);
    const [first] = all.filter(isNew);
    if (!first) return;
    const left: { step: Step; reason: string }[] = [];
    let parts = candidate.obstacle ? [] : await this.partsOf(candidate.line, candidate.folder, candidate, left);
    let kept = await this.leavesIn(parts);
    // Beside a step that cannot run, one that is not known may be anything.
    if (!kept.some(isNew) || (left.length > 0 && !kept.some((step) => isNew(step) && checkerIn(step.runs))))
      [parts, kept] = [[], []];

    const names = [...this.checks, ...this.ungated].map(({ name }) => name);
    const name = checkName(candidate.name || (checkerIn(first.runs)?.tool ?? programOf(first.runs)), names);
    const [obstacle] = left.filter(({ step }) => isNew(step));
    const reason = candidate.obstacle ?? obstacle?.reason;
    if (parts.length > 0) {
      const checkers = kept.flatMap(({ runs }) => checkerIn(runs) ?? []);
      const programs = kept.flatMap(wayTo).map(({ words }) => programOf(words));
      const used = TOOLCHAINS.flatMap(([toolchain, pattern]) =>
        programs.some((one) => pattern.test(one)) ? toolchain : [],
      );
      const toolchains = [...new Set([...checkers.map(({ toolchain }) => toolchain), ...used])];
      this.checks.push({ name, parts, toolchains, tools: checkers.map(({ tool }) => tool) });
      if (obstacle)
        this.ungated.push({ name: `\`${oneLine(obstacle.step.text, 60)}\` in ${name}`, reason: obstacle.reason });
    } else if (reason) this.ungated.push({ name, reason });
    this.cover([...all, ...kept]);
  }

  /** What can be gated of a script. A call is kept whole where it can be, so that the project's changes to it apply. */
  private async partsOf(
    script: string,
    start: string,
    candidate: Candidate,
    left: { step: Step; reason: string }[],
    depth = 0,
  ): Promise<Part[]> {
    const parts: Part[] = [];
    let folder = start;
    for (const text of await statementsOf(script)) {
      const steps = await trace(text, this.project, folder);
      const [top] = steps;
      if (top?.runs[0] === 'cd' && steps.length === 1) {
        folder = posix.join(folder, top.runs[1] ?? '.', '.');
        continue;
      }
      const leaves = leavesOf(steps);
      const obstacleIn = (step: Step): string | undefined =>
        obstacleOf(step, candidate.isFromWorkflow && depth === 0) ??
        (!checkerIn(step.runs) && isExcused(step) ? 'it is written so that it cannot fail' : undefined);
      const isUnwanted = (step: Step): boolean =>
        Boolean(runnerIn(step.runs)) || (this.isTaken(step, candidate) && !prepares(step));
      const sources = new Set(steps.filter(({ caller }) => caller && !caller.caller).map(({ source }) => source));
      const isOneCall = steps.filter(({ caller }) => !caller).length === 1 && sources.size > 0;
      if (!leaves.some((step) => obstacleIn(step) || isUnwanted(step) || mends(step) || isExcused(step))) {
        parts.push({ text, folder });
      } else if (isOneCall && depth < MAX_DEPTH && [...sources].every(({ task }) => task)) {
        for (const source of sources) {
          const within = steps.find((step) => step.source === source)?.folder ?? folder;
          parts.push(...(await this.partsOf(source.text, within, candidate, left, depth + 1)));
        }
      } else {
        // What a `$(…)` gives is an argument of the step around it.
        const blocked = leaves.find((step) => step.position === 'substitution' && obstacleIn(step));
        for (const step of leaves.filter((one) => !isUnwanted(one))) {
          const line = obstacleIn(blocked ?? step) ? undefined : failingLine(step);
          if (line) parts.push({ text: line, folder: step.folder });
          else
            left.push({
              step,
              reason: obstacleIn(blocked ?? step) ?? 'it cannot be run apart from the rest of its script',
            });
        }
      }
    }
    return parts;
  }

  private isTaken(step: Step, { isImplied }: Candidate): boolean {
    return this.taken.has(isImplied || mends(step) ? toolKeyOf(step) : keyOf(step));
  }

  private async leavesIn(parts: readonly Part[]): Promise<Step[]> {
    const traced = await Promise.all(parts.map(({ text, folder }) => trace(text, this.project, folder)));
    return traced.flatMap(leavesOf);
  }
}

/** The steps that start a program which may check something. */
function leavesOf(steps: readonly Step[]): Step[] {
  const callers = new Set(steps.map(({ caller }) => caller));
  const filters = new Set(steps.filter((_, at) => steps[at - 1]?.end === '|' && checkerIn(steps[at - 1]?.runs ?? [])));
  return steps.filter(
    (step) =>
      !callers.has(step) &&
      !filters.has(step) &&
      !step.call &&
      step.runs.length > 0 &&
      !GLUE.test(programOf(step.runs)),
  );
}

/** Equal for two calls that check the same, whatever their flags. */
function keyOf({ folder, runs }: Step): string {
  const checker = checkerIn(runs);
  const operands = checker?.args.map((arg) => posix.normalize(arg).replace(/\/$/, ''));
  const named = operands?.filter((arg) => !/^(-.*|\d+|\.|\.\.\.|tsconfig\.json|warnings)$/.test(arg)).sort();
  return JSON.stringify([folder, checker?.tool, named ?? runs]);
}

function toolKeyOf(step: Step): string {
  const checker = checkerIn(step.runs);
  return checker ? `${step.folder} ${checker.tool.replace(/^go fmt$/, 'gofmt')}` : keyOf(step);
}

function mends({ runs, end, position }: Step): boolean {
  const checker = checkerIn(runs);
  // The script around it looks at the list that it prints.
  if (checker?.toolchain === 'go' && !runs.includes('-w') && (end === '|' || position === 'substitution')) return false;
  return checker !== undefined && checkingForm(checker) !== undefined;
}

function isExcused(step: Step): boolean {
  return wayTo(step).some(({ end, text, source }) => {
    const after = source.text.slice(source.text.indexOf(text) + text.length).split('\n', 1)[0] ?? '';
    return end === '||' && CANNOT_FAIL.test(after.slice(0, 500));
  });
}

/** A later step may need what it writes. */
function prepares(step: Step): boolean {
  const checker = checkerIn(step.runs);
  return checker ? emits(checker) : (kindOfName(step.source.task ?? '') ?? 'build') === 'build';
}

/** A known checker's step on its own, in the form that fails for a problem. */
function failingLine({ runs, text }: Step): string | undefined {
  const checker = checkerIn(runs);
  if (!checker || runs.some((word) => word.includes('$'))) return undefined;
  // A pattern that the shell expanded before must still be expanded.
  const isBare = (word: string): boolean => /^[\w./*{},-]+$/.test(word) && text.split(/\s+/).includes(word);
  const line = (checkingForm(checker) ?? runs).map((word) => (isBare(word) ? word : shellLine([word]))).join(' ');
  return checker.toolchain === 'go' && checker.kind === 'format' ? `! ${line} | grep .` : line;
}
