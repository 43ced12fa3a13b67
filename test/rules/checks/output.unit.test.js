import fc from 'fast-check';
import t from 'tap';
import { fileNamer, newProblems, readOutput } from '#src/rules/checks/output.js';
import { holds } from '../../support/property.js';

const FILES = ['src/a.js', 'src/b.js', 'src/new.js', 'app/(shop)/my page.js', 'pkg/a.py', 'pkg/b.py'];
const fileOf = fileNamer(FILES, new Map([['src/b.js', 'src/new.js']]));
const added = (before, after) =>
  newProblems(readOutput(after, fileOf).problems, readOutput(before, fileOf).problems).map(({ text }) => text);

const eslint = (file, ...rules) =>
  `\n${file}\n${rules.map((rule, at) => `  ${at * 9 + 1}:1  error  Bad  ${rule}\n`).join('')}\n✖ ${rules.length} problems\n`;
const ruff = (file, line, source) =>
  `F401 [*] \`os\` imported but unused\n --> ${file}:${line}:8\n  |\n${line} | import os\n  |        ^^\n9 | ${source}\n  |\nhelp: Remove it\n  |\n  - import os\n1 + ${source}\n`;

t.test('what changes from run to run is no problem', async (t) => {
  for (const [before, after] of [
    [eslint('src/a.js', 'no-var', 'eqeqeq'), eslint('src/a.js', 'eqeqeq')],
    [eslint('src/b.js', 'no-var'), eslint('src/new.js', 'no-var')],
    [ruff('pkg/a.py', 1, 'x = 1'), ruff('pkg/a.py', 4, 'y = 2')],
    ['a.js(1,2): error TS1: Bad.', 'a.js(30,4): error TS1: Bad.'],
    ['pkg/a.py:1: E501 too long (130 > 99)', 'pkg/a.py:1: E501 too long (110 > 99)'],
    [
      '> shop@1.0.0 lint\nTook 1.2s in /tmp/x1/y\nChecked 3 files',
      '> shop@1.1.0 lint\nTook 80ms in /tmp/z9/y\nChecked 4 files',
    ],
    [
      '[warn] src/a.js\n[warn] src/b.js\n[warn] Code style issues found in 2 files.',
      '[warn] src/a.js\n[warn] Code style issues found in the above file.',
    ],
    ['Diff in src/a.js:1:\n one\n-a\n+b', 'Diff in src/a.js:7:\n two\n-a\n+b'],
  ])
    t.same(added(before, after), [], after);
});

t.test('a new problem is found, though the count is the same', async (t) => {
  for (const [before, after] of [
    [eslint('src/a.js', 'no-var'), eslint('src/a.js', 'eqeqeq')],
    [eslint('src/a.js', 'no-var'), eslint('app/(shop)/my page.js', 'no-var')],
    [ruff('pkg/a.py', 1, ''), ruff('pkg/b.py', 1, '')],
    ['a.js(1,2): error TS2345: Bad.', 'a.js(1,2): error TS2322: Bad.'],
    ['src/a.js: 3 problems', 'src/a.js: 4 problems'],
    ['src/a.js:1:var a', 'src/a.js:1:var a // 2 files are ok'],
    ['src/a.js:1: bad a\n   ^', 'src/a.js:1: bad b\n   ^'],
  ])
    t.equal(added(before, after).length, 1, after);
});

t.test('the problems that are new are those that were added, in any order and at any line', (t) => {
  const problem = fc.tuple(fc.constantFrom('src/a.js', 'pkg/a.py'), fc.constantFrom('no-var', 'E501', 'unused x'));
  const print = (some, from) => some.map(([file, what], at) => `${file}:${from + at}:1: ${what}`).join('\n');
  return holds(
    t,
    [fc.array(problem), fc.array(problem), fc.nat(500)],
    (old, fresh, from) => added(print(old, 1), print([...fresh, ...old].reverse(), from)).length === fresh.length,
  );
});

t.test('hostile output is read in good time', async (t) => {
  const started = performance.now();
  for (const piece of [' ', '1', '1 ', '/', '~ ', 'a/', '1.', 'Coverage '])
    readOutput(`${piece.repeat(2000)}x\n`.repeat(200), fileOf);
  t.ok(performance.now() - started < 10_000);
});
