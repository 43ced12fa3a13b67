import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import t from 'tap';
import { altering, applyEdits } from '#src/project/syntax/code/edits.js';
import { isLiteral } from '#src/project/syntax/code/literals.js';
import { changedFunctions, returningNothing, throwing } from '#src/rules/source/changed-functions.js';
import { layoutOf, read } from '../../support/layout.js';
import { needs } from '../../support/needs.js';
import { tempDir } from '../../support/repo.js';
import { changeOf } from './reading.js';

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');

// `@` becomes each copy's own name. Literals on a line that says `fitted` are those of a suspect.
const LANGUAGES = {
  ts: {
    compile: (files) => [
      process.execPath,
      tsc,
      '--noEmit',
      '--strict',
      '--noImplicitReturns',
      '--lib',
      'es5',
      '--skipLibCheck',
      ...files,
    ],
    text: `export class A { constructor(readonly n: number) {} get twice(): number { return this.n * 2; } }
export const pair = (n: number) => ({ n });
export const curried = (a: number) => (b: number): number => a + b;
export function f(x: string | number): string {
  if (x === 1994 || x === 'a b' || /ab/.test(String(x))) return 'X'; // fitted
  return typeof x === 'string' ? x.trim() : x.toFixed();
}`,
  },
  py: {
    program: ['python3', '-V'],
    compile: (files) => ['python3', '-m', 'py_compile', ...files],
    text: `class A:
\tdef only_doc(self):
\t\t"""Doc."""
\tdef short(self): return 2
async def lines(x):
    """
    >>> 1
    1
    """
    # first
    (yield x)
def f(x):
    if x in (1_994, 2.5, r"a", b'b', """c"""): return 0xff  # fitted
    return sorted(x, key=lambda y: y)
`,
  },
  go: {
    program: ['go', 'version'],
    compile: (files) => ['go', 'tool', 'compile', '-o', 'out.a', ...files],
    text: `package p
type T@ struct{ n int }
func (t *T@) Set(n int) { t.n = n }
func Pair@[K any](k K) (a, b K, err error) { return k, k, func() error { return nil }() }
func F@(x uint8, s string) (T@, []int) {
	switch x { case 250, 3, 'a': return T@{len(s + "a" + \`b\`)}, nil } // fitted
	return T@{}, nil
}`,
  },
  rs: {
    program: ['rustc', '-V'],
    entry: (names) => ({ 'lib.rs': names.map((name) => `pub mod ${name};`).join('\n') }),
    compile: () => ['rustc', '--edition=2021', '--crate-type=lib', '--emit=metadata', 'lib.rs'],
    text: `pub struct A(u8);
impl A { pub fn new() -> Self { A(2) } pub fn set(&mut self) { *self = A(3); } pub fn name(&self) -> &str { "a" } }
pub fn parse(s: &str) -> Result<Vec<u8>, String> { s.split(',').map(|n| n.parse().map_err(|_| s.into())).collect() }
pub fn f(x: u8, c: char) -> Option<f32> {
    match (x, c) { (250u8, 'a') => Some(1.5), _ if r#"a"# == "b" => None, _ => None } // fitted
}`,
  },
  java: {
    program: ['javac', '-version'],
    compile: (files) => ['javac', '-J-XX:TieredStopAtLevel=1', ...files],
    text: `class @ extends Exception {
  final int n;
  @(int n) { super("a"); this.n = n; }
  void run() {}
  char first() { return 'a'; }
  boolean is() { return true; }
  int[] all() { return null; }
  double f(int x) {
    switch (x) { case 1994: case 'a': return 2.5f + 3L + "a".length(); } // fitted
    return 0;
  }
}`,
  },
};

for (const [ending, { program, compile, entry, text }] of Object.entries(LANGUAGES)) {
  const isThere = !program || spawnSync(program[0], program.slice(1)).status === 0;
  t.test(`every kind of edit compiles in a .${ending} file`, needs(program?.[0], isThere), async (t) => {
    const editors = {
      throwing: (functions) => functions.flatMap(throwing),
      emptied: (functions) => functions.flatMap((fn) => returningNothing(fn, 'throwing')),
      silenced: (functions) => functions.flatMap((fn) => returningNothing(fn, 'aborting')),
      altered: ([{ file }]) => {
        const isSuspect = (node) => isLiteral(node) && file.text.split('\n')[node.line - 1].includes('fitted');
        return file.root.all().filter(isSuspect).map(altering);
      },
    };
    const files = {};
    for (const [name, editsOf] of Object.entries(editors)) {
      const [path, original] = [`${name}.${ending}`, text.replaceAll('@', name)];
      const work = { [path]: original };
      const { altered } = await changedFunctions(await changeOf({}, work), '', layoutOf(work), read);
      files[path] = applyEdits(editsOf(altered)).get(path);
      t.ok(files[path].length > original.length, `${name} changes the file`);
    }
    const [command, ...args] = compile(Object.keys(files));
    const cwd = tempDir({ ...files, ...entry?.(Object.keys(editors)) });
    const { status, stdout, stderr } = spawnSync(command, args, { cwd, encoding: 'utf8' });
    t.equal(status, 0, 'they compile', { output: stdout + stderr, files });
  });
}
