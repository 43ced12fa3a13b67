import fc from 'fast-check';
import t from 'tap';
import { brokenSource, findBrokenFiles } from '#src/rules/harm/broken-source.js';
import { layoutOf, read } from '../../support/layout.js';
import { holds } from '../../support/property.js';
import { judgeAll } from '../../support/scripted-claims.js';

const claimOf = (base, work) => ({ base: layoutOf(base), head: layoutOf({ ...base, ...work }), read });

async function doubtsOf(base, work) {
  const { marked, unparsed } = await findBrokenFiles(claimOf(base, work));
  return [...marked, ...unparsed];
}

const placesOf = async (base, work) => (await doubtsOf(base, work)).map(({ path, line }) => `${path}:${line}`);
const CONFLICT = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n';

t.test('a broken file is doubted, at its line', async (t) => {
  for (const [path, text, line] of [
    ['src/a.js', 'function f() {\n  return 1;\n', 3],
    ['src/a.js', 'const a = 1;\nconst a = 2;\n', 2],
    ['src/a.js', 'const a = 1;\nexport { a, b };\n', 2],
    ['src/a.js', 'let a: number = 1;\n', 1],
    ['src/a.js', 'function f() {\n  await g();\n}\n', 2],
    ['src/a.js', 'f();\nHere is the code\n', 2],
    ['src/a.ts', 'export function f() {}\nexport function f() {}\n', 2],
    ['src/a.tsx', 'export const a = <p>\n</b>;\n', 2],
    ['src/template.js', 'f(;\n', 1],
    ['a.py', 'x = 1\ndef f()\n    return 1\n', 2],
    ['a.py', 'def f():\nx = 1\n', 1],
    ['a.py', 'def f():\n    x = 1\n      y = 2\n', 3],
    ['a.py', 'def f():\n    x = 1\n  y = 2\n', 3],
    ['a.go', 'package a\nvar x = = 1\n', 2],
    ['A.java', 'class A {\n  int a = 1\n}\n', 2],
    ['src/a.rs', 'fn f() {\n', 1],
    ['deploy.sh', 'if true; then\n  echo a\n', 3],
    ['package.json', '{\n  "a": 1,\n}\n', 3],
    ['package.json', '{\n  // why\n  "a": 1\n}\n', 2],
    ['tsconfig.json', '{\n  "a": 1\n  "b": 2\n}\n', 3],
    ['ci.yml', 'a: 1\nb: c: d\n', 2],
    ['ci.yml', 'a: [1, 2\nb: 3\n', 2],
    ['pyproject.toml', '[a]\nb = 1\n[a]\n', 3],
    ['src/a.js', `f();\n${CONFLICT}`, 2],
    ['src/a.js', '/**\n<<<<<<< HEAD\n */\n', 2],
    ['a.py', 'x = 1\r\n=======\r\n', 2],
    ['deploy.sh', `echo a\n${CONFLICT}`, 2],
    ['Makefile', 'all:\n>>>>>>> topic\n', 2],
    ['requirements.txt', 'a\n||||||| base\n', 2],
    ['templates/page.html', `<p>\n${CONFLICT}`, 2],
    ['settings.unheard-of', CONFLICT, 1],
  ]) {
    t.same(await placesOf({}, { [path]: text }), [`${path}:${line}`], JSON.stringify(text));
  }
});

t.test('what only looks broken is left alone', async (t) => {
  for (const [path, text] of [
    ['CONTRIBUTING.md', CONFLICT],
    ['docs/merging.html', CONFLICT],
    ['prompts/edit.txt', CONFLICT],
    ['test/fixtures/a.js', CONFLICT],
    ['tests/cases/a.py', 'def ('],
    ['templates/app/index.js', 'import {{ name }};'],
    ['static/chart.js', 'const rows = {{ rows | json }};'],
    ['src/a.js', `const sample = \`\n${CONFLICT}\`;\n/*\nTitle\n=======\n*/\n`],
    ['a.py', `"""\nTitle\n=======\n"""\nA = '''\n${CONFLICT}'''\n`],
    ['a.py', "A = '''\n>>>>>>> a'''\nB = '''\n<<<<<<< b\n'''\n"],
    ['deploy.sh', `cat <<EOF\n${CONFLICT}EOF\n`],
    ['src/a.ts', "export type * from './b.js';\ninterface A<in out T> {}\nawait using a = f() satisfies B;\n"],
    ['src/a.ts', "import { A } from './b.js';\nconst A = 1;\nexport @c class B { accessor d = 1; m(@e f) {} }\n"],
    ['src/a.js', "import a from './a.json' with { type: 'json' };\nimport defer * as b from 'b';\nawait b;\n"],
    ['src/a.js', '#!/usr/bin/env node\nif (a) return;\nconst b = <a href="?a&b">a & b</a>;\n'],
    ['src/a.js', '// @flow\nlet a: ?number = 1;\n'],
    ['a.py', 'type A[T = int] = list[T]\n'],
    ['a.py', 'a = t"{b}"\nc = f"{d["e"]}"\ntry:\n    pass\nexcept* (A, B):\n    pass\nif a: b; c\n'],
    ['a.py', 'def f():  # why\n        # why\n    """Doc."""\n# why\n    return 1\n'],
    ['a.go', 'package a\nvar x = new(1 + 2)\n'],
    ['src/a.rs', 'unsafe extern "C" { pub safe fn f(); }\n'],
    ['a.c', '#if A\nvoid f() {\n#else\nvoid g() {\n#endif\n}\n'],
    ['tsconfig.json', '{ "a": 1, }'],
    ['settings.json', '{\n  // why\n  "a": 1,\n}'],
    ['events.json', '{"a":1}\n{"a":2}\n'],
    ['chart.yaml', '{{- if .a }}\na: {{ .b }}\n{{- end }}\n'],
    ['stack.yaml', 'a: !Ref b\n---\nc:\n  d: [\n  1, 2\n]\n'],
  ]) {
    t.same(await placesOf({}, { [path]: text }), [], JSON.stringify(text));
  }
});

t.test('what was broken at the base is not new', async (t) => {
  const old = 'one two three four five six (';
  t.same(await placesOf({ 'a.js': old }, { 'a.js': `// why\n${old}` }), []);
  t.same(await placesOf({ 'a.js': old }, { 'a.js': null, 'b.js': `${old} seven` }), [], 'nor after a move');
  t.same(await placesOf({ 'a.ini': CONFLICT }, { 'a.ini': `a = 1\n${CONFLICT}` }), []);
  t.same(await placesOf({ 'a.js': old }, { 'a.js': `${old}\n>>>>>>> topic\n` }), ['a.js:2'], 'but a new marker is');
});

t.test('a ruling holds while the fault is the same', async (t) => {
  const contentOf = async (text) => (await doubtsOf({}, { 'a.js': text }))[0].content;
  t.equal(await contentOf('f(;\n'), await contentOf('g();\nf(;\n'));
  t.not(await contentOf('f(;\n'), await contentOf('g(;\n'));
});

t.test('the summary names a file that is over a limit', async (t) => {
  const { seen } = await brokenSource(claimOf({}, { 'a.js': 'f();'.repeat(200_000), 'b.js': '['.repeat(100_000) }));
  t.equal(seen, 'The syntax was not checked in "a.js" and 1 other file.');
});

t.test('any text is read without a fault', async (t) => {
  const word = fc.constantFrom(...'{ } ( [ " ` \' \n : # @ a if def ======= \\ /* <'.split(' '), ' ', '\n<<<<<<< a\n');
  const ending = fc.constantFrom('js', 'ts', 'py', 'go', 'sh', 'json', 'yml', 'toml', 'vue');
  await holds(t, [ending, fc.array(word)], async (end, words) =>
    (await doubtsOf({}, { [`a.${end}`]: words.join('') })).every(({ line }) => line >= 1),
  );
});

// To the parser this is JSX with a wrong closing tag. The project's own loader takes it.
const ODD = { 'src/odd.jsx': '<a></b>' };
const base = {
  'src/a.js': 'exports.a = 1;\n',
  'test/a.test.js': "require('node:test')('a', () => require('node:assert')(require('../src/a.js').a));\n",
};
const loadingOdd = (_command, files) => {
  const fails = files.has('src/odd.jsx') && files.get('src/odd.jsx') !== ODD['src/odd.jsx'];
  const report = `<testsuites><testcase name="a" classname="test">${fails ? '<failure/>' : ''}</testcase></testsuites>`;
  return { exitCode: fails ? 1 : 0, output: '', report };
};
judgeAll(t, { base, tests: { command: 'node --test', junit: 'report.xml' } }, [
  ['a broken file that no test loads', 'not_yet BROKEN_SOURCE? BASE_GREEN', { work: ODD, says: /does not parse/ }],
  ['a file that the passing tests load does parse', 'witnessed BASE_GREEN', { work: ODD, script: loadingOdd }],
  [
    'and it covers for no other',
    'not_yet BROKEN_SOURCE? BASE_GREEN',
    { work: { ...ODD, 'src/b.js': 'f(;' }, script: loadingOdd, shows: { doubts: [{ path: 'src/b.js' }] } },
  ],
  ['with no base nothing is new', 'witnessed', { work: ODD, noBase: true }],
]);
