import { type Code, type CodeFile, remembered } from '../../../project/syntax/code/code.js';
import { isLiteral, literalValue, numberOf } from '../../../project/syntax/code/literals.js';
import { assignmentsTo } from '../../../project/syntax/code/names.js';
import { assignedValue, callOf, nameOf, wordsOf } from '../../../project/syntax/code/parts.js';

/** The values of one small test, or of one step or row of a long one. */
export interface Example {
  path: string;
  /** In lower case, with how often each stands there. */
  values: Map<string, number>;
  /** The names in it, which a wrapper such as JSON turns into text. */
  names: Set<string>;
  /** The lengths of its lists, texts and argument lists. */
  sizes: Set<number>;
  /** The words of its test's title. */
  title: string;
  /** The names in its whole test, or in its file where it stands in none. */
  context: ReadonlySet<string>;
}

const MAX_VALUES = 40;
const DECLARES_TEST = /^((t|tap|Deno)\.)?(test|it|specify|Run)\b/;

/** `isOneTest`: the whole text is one test, as a doctest is. */
export function examplesIn(file: CodeFile, isOneTest: boolean): Example[] {
  const examples: Example[] = [];
  const visit = (node: Code): void => {
    const { literals, tests } = tallyOf(node);
    const isWhole = (node.parent !== undefined || isOneTest) && node.kind !== 'class';
    if (isWhole && tests <= 1 && (literals <= MAX_VALUES || isLiteral(node))) examples.push(exampleOf(node));
    else node.children.forEach(visit);
  };
  visit(file.root);
  return examples.filter(({ values }) => values.size > 0);
}

const tallyOf: (node: Code) => { literals: number; tests: number } = remembered((node: Code) => {
  const tally = { literals: Number(isLiteral(node)), tests: Number(titleOf(node) !== undefined) };
  for (const child of node.children.map(tallyOf)) {
    tally.literals += child.literals;
    tally.tests += child.tests;
  }
  return tally;
});

/** Defined for a function that may be a test. */
function titleOf(fn: Code): string | undefined {
  if (fn.kind !== 'function') return undefined;
  const call = fn.parent?.parent;
  if (call?.kind === 'call' && DECLARES_TEST.test(call.text)) return callOf(call).args[0]?.text.slice(0, 300);
  return fn.child('name') && !fn.closest('function') ? nameOf(fn) : undefined;
}

function exampleOf(scope: Code): Example {
  const nodes = withValuesOfNames(scope, 3);
  let test = scope.all().find((node) => titleOf(node) !== undefined);
  for (let outer = scope.parent; outer && !test; outer = outer.parent) if (titleOf(outer) !== undefined) test = outer;
  const title = (test && titleOf(test)) ?? '';

  const values = new Map<string, number>();
  const sizes = new Set<number>();
  for (const node of nodes) {
    if (node.kind === 'list' || /^(argument|token_tree)/.test(node.type)) sizes.add(node.children.length);
    if (!isLiteral(node) || (node.text === title && node.parent === test?.parent)) continue;
    const value = literalValue(node).toLowerCase();
    for (const form of new Set([value, String(numberOf(node) ?? value)])) values.set(form, (values.get(form) ?? 0) + 1);
    if (node.kind === 'string') sizes.add(value.length).add(value.split(/[\s,]+/).length);
  }
  const names = new Set(nodes.flatMap(({ kind, text }) => (kind === 'name' ? text.toLowerCase() : [])));
  return {
    path: scope.file.path,
    values,
    names,
    sizes,
    title: wordsOf(title),
    context: namesIn(test ?? scope.file.root),
  };
}

const namesIn = remembered((scope: Code) => new Set(scope.text.match(/[\w$]+/g)));

/** With what was last assigned to each name that it uses, where that is small. */
function withValuesOfNames(scope: Code, depth: number, seen = new Set<Code>()): Code[] {
  const nodes = scope.all();
  if (depth === 0) return nodes;
  const values = nodes.flatMap((use) => {
    const assignments = use.kind === 'name' || use.kind === 'member' ? assignmentsTo(use) : [];
    const last = assignments.findLast(({ end }) => end <= use.start) ?? assignments[0];
    const value = last && !scope.contains(last) ? assignedValue(last) : undefined;
    if (!value || seen.has(value) || tallyOf(value).literals > MAX_VALUES) return [];
    seen.add(value);
    return value;
  });
  return [...nodes, ...values.flatMap((value) => withValuesOfNames(value, depth - 1, seen))];
}
