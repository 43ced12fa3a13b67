import { posix } from 'node:path';
import { operandsOf, valuesOf } from '../runners/file-patterns.js';
import { foldersAbove } from '../trees/layout.js';
import type { Project } from '../trees/project.js';
import { MAX_VALUE, pathsMatching, UNKNOWN } from './shell.js';

/** What a call of `make` or `just` comes to. */
export interface MakeRun {
  folder: string;
  /** The files that it reads, or would read if they were there. */
  files: string[];
  /** Each has a shell of its own. */
  lines: { file: string; task: string; text: string }[];
  /** How many lines were read. */
  size: number;
  /** Why these may not be all. */
  gap?: string;
}

interface Rule {
  file: string;
  names: string[];
  /** Only in a justfile. */
  parameters: string[];
  needs: string[];
  /** The middle of `targets: pattern: needs`. */
  pattern?: string;
  lines: string[];
}

const MAKE = {
  files: ['GNUmakefile', 'makefile', 'Makefile'],
  fileFlag: /^(-f|--file|--makefile)$/,
  folderFlag: /^(-C|--directory)$/,
  recipeLine: /^\t/,
};
const JUST = {
  files: ['justfile', 'Justfile', '.justfile'],
  fileFlag: /^(-f|--justfile)$/,
  folderFlag: /^(-d|--working-directory)$/,
  recipeLine: /^\s/,
};
const VALUED_FLAG = /^(-[CfIoWd]|--(file|makefile|justfile|(working-)?directory))$/;
const BUILT_IN = { MAKE: 'make', CURDIR: '$$CURDIR', PWD: '$$CURDIR', HOME: '$$HOME', SHELL: 'sh', CC: 'cc' };
const ASSIGNMENT = /^(?:(?:export|override|alias) )?([\w.-]+)\s*(:{0,2}|[?+!])=(.*)/;
const INCLUDE = /^(?:[-s]?include|import\??) (.*)/;
const DIRECTIVE = /^(ifn?eq|ifn?def|else|endif|set|\[.*\])(\s|\(|$)|^$/;
const RULE = /^@?((?:[^:'"]|'[^']*'|"[^"]*")+)::?(?:(?=[^:]*%)([^:;=]*):(?!=))?([^;]*)(?:;(.*))?$/;
// With brackets inside it, two deep.
const MAKE_REFERENCE = /\$(?:\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)|\{([^{}]*)\}|(.))/g;
const MAX_FILES = 100;
const MAX_PATTERN = 200;
const MAX_LINES = 10_000;
const MAX_COMPARISONS = 500_000;
const MAX_EXPANSIONS = 50_000;
const MAX_DEPTH = 50;
const MAX_BRANCHES = 10;

export async function makeRun(
  [program = '', ...given]: readonly string[],
  placeOf: (name: string) => string,
  project: Project,
  environment: ReadonlyMap<string, string>,
): Promise<MakeRun> {
  const isJust = program.endsWith('just');
  const { files, fileFlag, folderFlag } = isJust ? JUST : MAKE;
  const args = given.flatMap((arg) => /^(-[Cf])(.+)/.exec(arg)?.slice(1) ?? arg);
  const start = placeOf(valuesOf(args, folderFlag).join('/'));
  const searched = isJust ? [start, ...foldersAbove(start).reverse(), '.'] : [start];
  const usual = searched.flatMap((folder) => files.map((name) => posix.join(folder, name)));
  const named = valuesOf(args, fileFlag).map((name) => (/^\//.test(name) ? placeOf(name) : posix.join(start, name)));
  const [main = ''] = [...named, ...usual].filter((path) => project.has(path));
  const operands = operandsOf(args, VALUED_FLAG).filter((word) => isJust || !/^\d+$|^\$/.test(word));
  const makefile = new Makefile(project, isJust, isJust ? posix.dirname(main) : start, operands, environment);
  for (const path of named.length > 0 ? named : [main]) await makefile.read(path);
  const targets = operands.filter((word) => !word.includes('='));
  if (!main) makefile.run.gap = 'its Makefile or justfile is not in the repository';
  else if (isJust) makefile.runRecipes(targets);
  else for (const target of targets.length > 0 ? targets : [makefile.defaultTarget()]) makefile.runTarget(target);
  return makefile.run;
}

/** Reads both sides of every condition, since only a run would tell which holds. */
class Makefile {
  readonly run: MakeRun;
  private readonly rules: Rule[] = [];
  private readonly variables: Map<string, string>;
  /** The values that an assignment under a condition replaced. */
  private readonly replaced = new Map<string, string[]>();
  /** What `target: NAME = value` sets, by target. */
  private readonly targetVariables = new Map<string, [string, string][]>();
  private readonly lookedUp = new Set<string>();
  private conditions = 0;
  private readonly overrides: Map<string, string>;
  private readonly made = new Set<string>();
  private expansions = 0;

  constructor(
    private readonly project: Project,
    private readonly isJust: boolean,
    folder: string,
    operands: readonly string[],
    environment: ReadonlyMap<string, string>,
  ) {
    const inherited = [...environment].filter(
      ([name, value]) => !isJust && /^[a-z]/i.test(name) && !value.includes('$'),
    );
    const MAKECMDGOALS = operands.filter((word) => !word.includes('=')).join(' ');
    this.variables = new Map([...inherited, ...Object.entries({ ...BUILT_IN, MAKECMDGOALS })]);
    this.run = { folder, files: [], lines: [], size: 0 };
    const assignments = operands.map((word) => ASSIGNMENT.exec(word) ?? []);
    this.overrides = new Map(assignments.flatMap(([, name, , value = '']) => (name ? [[name, value]] : [])));
  }

  async read(file: string): Promise<void> {
    if (!file || this.run.files.includes(file) || this.run.files.length > MAX_FILES) return;
    this.run.files.push(file);
    const text = (await this.project.text(file)).replaceAll('\r', '').replace(/\\\n\s*/g, ' ');
    let rule: Rule | undefined;
    let defined: string | undefined;
    for (const whole of text.split('\n').map((line) => line.slice(0, MAX_VALUE))) {
      const line = whole.replace(/(^|\s)#.*/, '').trim();
      if (++this.run.size > MAX_LINES) this.run.gap = 'its Makefile is too long';
      else if (defined) {
        if (line === 'endef') defined = undefined;
        else this.variables.set(defined, `${this.variables.get(defined)}${line}\n`);
      } else if (rule && (this.isJust ? JUST : MAKE).recipeLine.test(whole)) rule.lines.push(whole.trim());
      else if (line.startsWith('define ')) {
        defined = line.split(/[\s:=]+/)[1] ?? '';
        this.variables.set(defined, '');
      } else if (!DIRECTIVE.test(line)) rule = await this.readLine(line, file);
      else if (/^(if|endif)/.test(line)) this.conditions += line.startsWith('if') ? 1 : -1;
    }
  }

  private async readLine(line: string, file: string): Promise<Rule | undefined> {
    const [, name, operator, value = ''] = ASSIGNMENT.exec(line) ?? [];
    const [, included] = INCLUDE.exec(line) ?? [];
    if (name) this.assign(name, operator, value.trim());
    else if (included) {
      for (const word of wordsIn(this.expand(included)).map(unquoted)) {
        const path = posix.join(this.isJust ? posix.dirname(file) : this.run.folder, word.replace('$CURDIR', '.'));
        if (path.includes('$') && !line.startsWith('-')) this.run.gap = 'it includes a file whose name is computed';
        else
          for (const one of path.includes('*') ? pathsMatching(path, this.project.files) : [path]) await this.read(one);
      }
    } else {
      if (/\$[({]eval\s/.test(line)) this.run.gap = 'it computes some of its rules';
      const [, head, pattern, needs = '', first] = RULE.exec(this.expand(line)) ?? [];
      if (!head) return undefined;
      const names = wordsIn(head);
      if (!this.isJust && needs.includes('=')) {
        const [, key = '', sign, own = ''] = ASSIGNMENT.exec(needs.trim()) ?? [];
        const whole = `${sign === '+' ? (this.variables.get(key) ?? '') : ''}${own}`.trim().replaceAll('$', '$$$$');
        for (const one of names)
          this.targetVariables.set(one, [...(this.targetVariables.get(one) ?? []), [key, whole]]);
        return undefined;
      }
      const parameters = this.isJust ? names.splice(1) : [];
      const lines = first ? [first] : [];
      this.rules.push({
        file,
        names,
        parameters,
        pattern: pattern?.trim(),
        needs: needs.match(/[^\s()|&]+/g) ?? [],
        lines,
      });
      return this.rules.at(-1);
    }
    return undefined;
  }

  private assign(name: string, operator: string | undefined, value: string): void {
    const before = this.variables.get(name);
    if (before !== undefined && this.conditions > 0 && operator !== '+') {
      this.replaced.set(name, [...(this.replaced.get(name) ?? []), before].slice(-MAX_BRANCHES));
    }
    if (this.isJust) this.variables.set(name, /^("[^"]*"|'[^']*'|[\w-]+)$/.test(value) ? unquoted(value) : UNKNOWN);
    else if (operator === '+') this.variables.set(name, `${before ?? ''} ${value}`.slice(0, MAX_VALUE));
    else if (operator === '!') this.variables.set(name, `$(shell ${value})`);
    else if (operator?.startsWith(':')) this.variables.set(name, this.expand(value).replaceAll('$', '$$$$'));
    else if (operator !== '?' || before === undefined) this.variables.set(name, value);
  }

  defaultTarget(): string {
    const first = this.rules.find(({ names }) => !/^\.[^/]*$|%/.test(names[0] ?? '.'));
    return this.expand(this.variables.get('.DEFAULT_GOAL') ?? first?.names[0] ?? '');
  }

  /** The words after a recipe's name or alias are its arguments, as far as it takes any. */
  runRecipes([given = this.defaultTarget(), ...rest]: string[]): void {
    const name = this.rules.some(({ names }) => names.includes(given)) ? given : (this.variables.get(given) ?? given);
    const parameters = this.rules.find(({ names }) => names.includes(name))?.parameters ?? [];
    this.runTarget(name, rest.splice(0, /^[*+]/.test(parameters.at(-1) ?? '') ? rest.length : parameters.length));
    if (rest.length > 0) this.runRecipes(rest.slice(0, MAX_DEPTH));
  }

  runTarget(task: string, args: string[] = [], way: readonly Rule[] = []): void {
    if (this.made.has(task)) return;
    this.made.add(task);
    if (way.length > MAX_DEPTH || this.made.size * this.rules.length > MAX_COMPARISONS)
      this.run.gap = 'it has too many targets';
    else {
      const exact = this.rules.filter(({ names }) => names.includes(task));
      const stemOf = ({ names }: Rule): string => names.map((name) => stemIn(task, name)).find(Boolean) ?? '';
      // Make takes the closest pattern, and none twice on one way.
      const patterns = this.rules.filter((rule) => stemOf(rule) && !way.includes(rule));
      const closest = patterns.sort((a, b) => stemOf(a).length - stemOf(b).length).slice(0, 1);
      const hasRecipe = exact.some(({ lines }) => lines.length > 0);
      const rules = hasRecipe ? exact : [...exact, ...closest];
      if (rules.length === 0 && way.length === 0) this.run.gap = 'its target was not found';
      if (task.includes(UNKNOWN)) this.run.gap = 'a prerequisite is computed';
      for (const rule of rules) this.runRule(rule, task, stemIn(task, rule.pattern ?? '') ?? stemOf(rule), args, way);
    }
  }

  private runRule(rule: Rule, task: string, stem: string, args: string[], way: readonly Rule[]): void {
    const needs = rule.needs.map((need) => need.replace('%', stem));
    for (const need of needs) this.runTarget(need, [], [...way, rule]);
    const own = new Map(Object.entries({ '@': task, '<': needs[0] ?? '', '^': needs.join(' '), '*': stem }));
    // A target's variables hold for its prerequisites too.
    for (const target of [...way.flatMap(({ names }) => names), task]) {
      for (const [name, value] of this.targetVariables.get(target) ?? [])
        if (!this.overrides.has(name)) own.set(name, value);
    }
    for (const [at, parameter] of rule.parameters.entries()) {
      const [, sign, name = '', fallback = ''] = /^([*+]?)\$?([\w-]*)=?(.*)/.exec(parameter) ?? [];
      own.set(name, args.slice(at, sign ? undefined : at + 1).join(' ') || unquoted(fallback));
    }
    const lines = rule.lines
      .flatMap((line) => this.readings(line, own))
      .map((line) => line.replace(/^[ \t@+-]+/gm, ''));
    const isOneScript = lines[0]?.startsWith('#!') || this.rules.some(({ names }) => names[0] === '.ONESHELL');
    if (/^#!(?!.*sh\b)/.test(lines[0] ?? '')) return;
    // A script of the project may stand in for the shell.
    const shell = this.isJust || lines.length === 0 ? '' : this.expand('$(SHELL)', own).replace('$CURDIR', '.');
    if (this.project.has(posix.join(this.run.folder, shell)))
      this.run.lines.push({ file: rule.file, task, text: shell });
    for (const text of isOneScript ? [lines.join('\n')] : lines) this.run.lines.push({ file: rule.file, task, text });
  }

  /** The line once more for each other value that a condition may leave in one of its variables. */
  private readings(line: string, own: ReadonlyMap<string, string>): string[] {
    this.lookedUp.clear();
    const usual = this.expand(line, own);
    const others = [...this.lookedUp].flatMap((name) =>
      (this.replaced.get(name) ?? []).map((value) => this.expand(line, new Map([[name, value], ...own]))),
    );
    return [...new Set([...others.slice(0, MAX_BRANCHES), usual])];
  }

  /** The text as the shell gets it. A variable that nothing sets is empty, as it is to make. */
  private expand(text: string, own: ReadonlyMap<string, string> = new Map(), depth = 0): string {
    const lookUp = (name: string): string | undefined =>
      own.get(name) ?? this.overrides.get(name) ?? this.variables.get(name);
    if (this.isJust) return text.replace(/\{\{([^{}]*)\}\}/g, (_, name) => lookUp(name.trim()) ?? UNKNOWN);
    const expanded = text.replace(MAKE_REFERENCE, (_, round, curly, single) => {
      if (single === '$') return '$';
      if (depth > MAX_DEPTH || ++this.expansions > MAX_EXPANSIONS) return UNKNOWN;
      const inner = this.expand(round ?? curly ?? single, own, depth + 1);
      const [, name, rest = ''] = /^([\w-]+)\s(.*)/s.exec(inner) ?? [];
      if (!name) {
        const [variable = '', from, to = ''] = inner.split(/[:=]/);
        if (!this.overrides.has(variable)) this.lookedUp.add(variable);
        const value = this.expand(lookUp(variable) ?? '', own, depth + 1);
        if (from === undefined) return value;
        return from.includes('%') ? substituted(from, to, value) : substituted(`%${from}`, `%${to}`, value);
      }
      const [first = '', second = '', third = ''] = rest.split(',');
      if (name === 'patsubst') return substituted(first.trim(), second.trim(), third);
      if (name === 'addprefix') return substituted('%', `${first.trim()}%`, second);
      if (name === 'shell') return `$(${rest})`;
      if (/^(info|warning|error)$/.test(name)) return '';
      if (name !== 'call') return /^(wildcard|abspath|realpath|strip)$/.test(name) ? rest : UNKNOWN;
      const values = rest.split(',').map((value, at): [string, string] => [`${at}`, value.replaceAll('$', '$$$$')]);
      return this.expand(lookUp(values[0]?.[1].trim() ?? '') ?? '', new Map([...own, ...values]), depth + 1);
    });
    return expanded.slice(0, MAX_VALUE);
  }
}

/** What the `%` of a pattern stands for in a name. */
function stemIn(name: string, pattern: string): string | undefined {
  const [before = '', after] = pattern.split('%');
  const fits = after !== undefined && name.startsWith(before) && name.endsWith(after);
  return fits ? name.slice(before.length, name.length - after.length) : undefined;
}

/** Make's `patsubst`. */
function substituted(from: string, to: string, text: string): string {
  if (text.includes('$(') || to.length > MAX_PATTERN) return UNKNOWN;
  const replace = (word: string): string => {
    const stem = stemIn(word, from);
    return stem === undefined ? word : to.replace('%', () => stem);
  };
  return wordsIn(text).map(replace).join(' ');
}

function wordsIn(text: string): string[] {
  return text.match(/(?:[^\s'"]|'[^']*'|"[^"]*")+/g) ?? [];
}

function unquoted(text: string): string {
  return text.replace(/^(['"])(.*)\1$/, '$2');
}
