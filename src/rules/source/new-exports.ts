// A test of a function that was there fails at the base if the function was not exported. Then the export is the change.
import { type Change, earlierFile, isNew } from '../../project/syntax/code/change.js';
import type { Code, CodeFile } from '../../project/syntax/code/code.js';
import { functionsIn } from '../../project/syntax/code/names.js';
import { parseCode } from '../../project/syntax/code/parse-code.js';
import { lastName, nameOf, targetOf } from '../../project/syntax/code/parts.js';
import { importsOf, resolveImport } from '../../project/syntax/imports.js';
import type { Layout, ReadText } from '../../project/trees/layout.js';

/** New imports are followed first. */
const MAX_IMPORTS = 20;
const EXPORTS_ALL = /^(export \* |from \S+ import \*|pub use .*\*|\.\.\.require\(|module\.exports = require\()/;

/** A module's default export goes by any name. */
export function namesInProof(proof: string): Set<string> {
  return new Set([...(proof.match(/[\w$]+/g) ?? []), 'default', 'exports']);
}

/** The newly exported functions that the proof names, with the names that they were declared by. */
export function newExports(
  change: Change,
  named: ReadonlySet<string>,
  reExported: CodeFile[],
): { functions: Code[]; names: Set<string> } {
  const names = new Set<string>();
  const functions = change.after.flatMap((file) => {
    const offered = newlyOffered(file, change, named);
    for (const name of offered) names.add(name);
    const handedOn = handedOnBy(file, change, named);
    const others =
      handedOn.size > 0 ? reExported.map((one) => change.after.find(({ path }) => path === one.path) ?? one) : [];
    return [...declaredIn(file, offered), ...others.flatMap((other) => declaredIn(other, handedOn))];
  });
  return { functions, names };
}

/** The files that a changed file imports from, where it hands on something new that the proof names. */
export async function reExportedFiles(
  change: Change,
  proof: string,
  head: Layout,
  read: ReadText,
): Promise<CodeFile[]> {
  const named = namesInProof(proof);
  const imports = change.after.flatMap((file) => {
    const names = [...handedOnBy(file, change, named)];
    const imported = names.length > 0 ? importsOf(file.path, file.text) : [];
    const old = earlierFile(file, change)?.text ?? '';
    return imported.map((module) => ({ from: file.path, module, names, isOld: old.includes(module) }));
  });
  const files = new Map<string, CodeFile | undefined>();
  for (const { from, module, names } of imports.sort((a, b) => +a.isOld - +b.isOld).slice(0, MAX_IMPORTS)) {
    const path = resolveImport(head, from, module);
    const text = path && !files.has(path) ? await read(head.get(path)) : '';
    if (path && names.some((name) => text.includes(name))) files.set(path, await parseCode(path, text));
  }
  return [...files.values()].filter((file) => file !== undefined);
}

/** The names that stand in a new way outside a file's functions, as in an export, and that the proof knows. */
function newlyOffered(file: CodeFile, change: Change, named: ReadonlySet<string>): Set<string> {
  const before = earlierFile(file, change);
  const old = new Set(before ? outerNames(before).map(placeOf) : []);
  const fresh = outerNames(file).filter((name) => named.has(offeredAs(name)) && !old.has(placeOf(name)));
  return new Set(fresh.map(({ text }) => text));
}

/** What a file's own functions use is imported, and not handed on. */
function handedOnBy(file: CodeFile, change: Change, named: ReadonlySet<string>): Set<string> {
  const exportsAll = outline(file).some((node) => EXPORTS_ALL.test(node.text.slice(0, 200)) && isNew(node, change));
  const names = [...newlyOffered(file, change, named), ...(exportsAll ? named : [])];
  const used = new Set(functionsIn(file).flatMap((fn) => [nameOf(fn), ...fn.find('name').map(({ text }) => text)]));
  return new Set(names.filter((name) => !used.has(name) && !/^(default|exports|module|require)$/.test(name)));
}

function outline({ root }: CodeFile): Code[] {
  return root.all(({ kind }) => kind === 'function');
}

function outerNames(file: CodeFile): Code[] {
  return outline(file)
    .flatMap((node) => (node.kind === 'function' ? (node.child('name') ?? []) : node))
    .filter(({ type, field }) => /identifier(_pattern)?$/.test(type) && field !== 'key' && field !== 'function');
}

/** `b` for `export { a as b }`, `exports.b = a` and `{ b: a }`. */
function offeredAs(name: Code): string {
  const value = name.parent?.kind === 'member' && name.parent.children.at(-1) === name ? name.parent : name;
  const { parent } = value;
  if (parent?.operator === 'export default' || parent?.parent?.operator === 'export default') return 'default';
  const isHeld = (parent?.kind === 'binding' || parent?.kind === 'pair') && /^(value|right)$/.test(value.field ?? '');
  return lastName((isHeld ? targetOf(parent) : parent?.child('alias')) ?? name);
}

/** Differs once the name is exported, listed, or made public. */
function placeOf(name: Code): string {
  const parts = [name.text, offeredAs(name)];
  for (let node = name.parent; node?.parent; node = node.parent) {
    parts.push(
      node.type,
      ...node.children.slice(0, 2).flatMap(({ type, text }) => (type.includes('modifier') ? text : [])),
    );
  }
  return parts.join();
}

/** The functions of these names, and those of the classes and objects of these names. */
function declaredIn(file: CodeFile, names: ReadonlySet<string>): Code[] {
  const isDeclared = (node: Code): boolean => {
    if (node.kind === 'binding') return names.has(lastName(targetOf(node) ?? node)) && targetOf(node)?.kind === 'name';
    return (node.kind === 'function' || node.kind === 'class') && names.has(nameOf(node));
  };
  return outline(file)
    .filter(isDeclared)
    .flatMap((node) => (node.kind === 'function' ? node : node.all(({ kind }) => kind === 'function')))
    .filter(({ kind }) => kind === 'function');
}
