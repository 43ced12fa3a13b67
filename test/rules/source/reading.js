import { isTestPath } from '#src/project/roles/test-paths.js';
import { readChange } from '#src/project/syntax/code/change.js';
import { applyEdits } from '#src/project/syntax/code/edits.js';
import { withSyntaxTree } from '#src/project/syntax/parse.js';
import { findSuspects } from '#src/rules/source/index.js';

/** `work` is laid over `base`, and null removes a file. */
export function changeOf(base, work) {
  const paths = Object.keys(work).filter((path) => !isTestPath(path));
  return readChange(paths.map((path) => ({ path, before: base[path] ?? '', after: work[path] ?? '' })));
}

export async function suspectsOf(base, work) {
  const testsOf = (files) => Object.entries(files).flatMap(([path, text]) => (isTestPath(path) ? { path, text } : []));
  async function* others() {
    yield* testsOf(base);
  }
  return (await findSuspects(await changeOf(base, work), { own: testsOf(work), others })).suspects;
}

export async function assertParses(t, edits, name) {
  for (const [path, text] of applyEdits(edits)) {
    if (await withSyntaxTree(path, text, (root) => root.hasError)) t.fail(`${name}: the edit parses`, { text });
  }
}

/** Each row is `[name, base, work]`. `code` is the one kind of suspect that it must give, if any. */
export async function assertSuspects(t, code, rows) {
  for (const [name, base, work] of rows) {
    const suspects = await suspectsOf(base, work);
    t.same([...new Set(suspects.map((one) => one.code))], code ? [code] : [], name);
    await assertParses(
      t,
      suspects.flatMap(({ edits }) => edits),
      name,
    );
  }
}
