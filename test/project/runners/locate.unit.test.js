import fc from 'fast-check';
import t from 'tap';
import { locateTests } from '#src/project/runners/locate.js';
import { declarationIn, placedId, subjectOf } from '#src/project/runners/names.js';
import { passingLessOften } from '#src/rules/faults/proof.js';
import { layoutOf, read } from '../../support/layout.js';
import { holds } from '../../support/property.js';

async function placesOf(id, files, more) {
  const titles = id.split(' > ').reverse();
  const one = { id, name: titles[0], titles, origin: '', ...more };
  const found = await locateTests([one], layoutOf(files), Object.keys(files), read, true);
  return (found.get(id) ?? []).map(({ path, line }) => (line ? `${path}:${line}` : path)).join(' ');
}

t.test('a test is found however its name is written', async (t) => {
  const variable = (name) => `\${${name}}`;
  const rows = [
    ["it's 1", "\ntest('it\\'s 1', f)", 'a.js:2'],
    ['café "x"', 'it(\n  "caf\\u00e9 \\"x\\"",\n  f)', 'a.js:1'],
    ['rounds 2.5', `for (const n of all) test(\`rounds ${variable('n')}\`, f)`, 'a.js'],
    ['rounds 2.5', "t.test('rounds ' + n, f)", 'a.js'],
    ['2.5 rounds', "it(n + ' rounds', f)", 'a.js'],
    ['adds 1 to 2', "test.each([[1, 2]])('adds %i to %i', f)", 'a.js'],
    ['sums > any', "describe('sums', () => rows.map(({ name }) => it(name, f)))", 'a.js'],
    ['rounds 2.5', `test(\`${variable('a')} ${variable('b')}\`, f)`, ''],
    ['rounds 2.5', "pattern.test('rounds ' + n)", ''],
    ['rounds', "test('rounds ' + n + '!', f); log('rounds')", 'a.js'],
    ['rounds', "test('rounds up', f); log('rounds')", ''],
  ];
  for (const [id, text, expected] of rows) t.equal(await placesOf(id, { 'a.js': text }), expected, text);
});

t.test('of several tests with one name', async (t) => {
  const files = { 'a.js': "test('rounds', f)", 'b.js': "test('rounds', f)", 'all.js': "require('./a.js')" };
  t.equal(await placesOf('rounds', files), 'a.js:1 b.js:1', 'each is given where the report names no file');
  t.equal(await placesOf('rounds', files, { path: 'b.js' }), 'b.js:1');
  t.equal(await placesOf('rounds', files, { path: 'c.js' }), '');
  t.equal(await placesOf('rounds', files, { path: 'all.js', mayBeElsewhere: true }), 'a.js:1 b.js:1');
  t.equal(await placesOf('rounds', files, { path: 'b.js', mayBeElsewhere: true }), 'b.js:1');

  const suite = (name) => `describe('${name}', () => {\n  it('rounds', f);\n});\n`;
  const nested = { 'a.js': `${suite('up')}${suite('down')}it('rounds', f);` };
  t.equal(await placesOf('down > rounds', nested), 'a.js:5');
  t.equal(await placesOf('rounds', nested), 'a.js:7');
});

t.test('a Go test is looked for in its own package only', async (t) => {
  const tests = ['a_test.go', 'm/a_test.go', 'lib/m/a_test.go'].map((path) => [path, 'func TestA(t *T) {}']);
  const files = { 'go.mod': 'module example.com/m\n', ...Object.fromEntries(tests) };
  t.equal(await placesOf('TestA', files, { origin: 'example.com/m' }), 'a_test.go:1');
  t.equal(await placesOf('TestA', files, { origin: 'example.com/m/lib/m' }), 'lib/m/a_test.go:1');
});

t.test('a file that takes its names from data may hold a namesake', async (t) => {
  const files = {
    'a.test.js': "test('rounds', f)",
    'b.test.js': 'for (const row of rows) test(row.name, f)',
    'source.js': 'function test(value, limit) {}',
  };
  t.equal(await placesOf('rounds', files), 'a.test.js:1 b.test.js');
  t.equal(await placesOf('rounds', files, { path: 'a.test.js' }), 'a.test.js:1');
});

t.test('a name that is built is not one that the file declares', async (t) => {
  t.equal(declarationIn("test('secret ' + value, f)", 'secret 42'), undefined);
});

t.test('any name is found as JSON writes it, and its subject leaves out its file', async (t) => {
  const names = fc.stringMatching(/^\w[\w '"`\\$%*é]{0,20}\w$/);
  await holds(
    t,
    [names],
    (name) =>
      declarationIn(`\ntest(${JSON.stringify(name)}, f);`, name) === 2 &&
      subjectOf(placedId('test/a.js', name)) === subjectOf(name),
  );
});

t.test('tests that share an id are counted', async (t) => {
  const run = (...statuses) => ({ cases: statuses.map((status) => ({ id: 'a', status })) });
  const green = run('passed', 'passed');
  t.same(passingLessOften(['a'], run('passed'), green), ['a']);
  t.same(passingLessOften(['a'], run('failed', 'passed'), green), ['a']);
  t.same(passingLessOften(['a'], green, green), []);
});
