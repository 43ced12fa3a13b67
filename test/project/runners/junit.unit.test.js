import fc from 'fast-check';
import t from 'tap';
import { MalformedReport } from '#src/project/runners/cases.js';
import { parseReport, parseReports } from '#src/project/runners/parse-reports.js';
import { faultsOf } from '#src/rules/faults/faults.js';

const read = (xml) => parseReport(xml, '/room').map(({ id, status, kind }) => `${status} ${kind} ${id}`);
const suites = (inside, name = '') => `<?xml version="1.0"?><testsuites name="${name}">${inside}</testsuites>`;
const FAILURE = '<failure message="no"/>';

t.test("each runner's dialect", async (t) => {
  const node = `<testsuite name="d"><testcase name="a &amp;quot;b&amp;quot;" classname="test"/></testsuite>
    <testcase name="todo" classname="test"><skipped type="todo"/>${FAILURE}</testcase>
    <testcase name="/room/test/a.js" classname="test">${FAILURE}</testcase>`;
  t.same(read(suites(node)), ['passed test d > a "b"', 'skipped test todo', 'failed test test/a.js']);

  const mocha = `\uFEFF<testsuite name="Mocha Tests"><testcase classname="d" name="1"><skipped/></testcase>
    <testcase classname="d" name="&#x22;after all&#x22; hook"><failure>no</failure></testcase></testsuite>`;
  t.same(read(mocha), ['skipped test d > 1', 'failed incident d > "after all" hook']);

  const pytest = `<testsuite name="pytest"><testcase classname="" name="t.b"><error message="collection failure"/></testcase>
    <testcase classname="t.a" name="x">${FAILURE}</testcase>
    <testcase classname="t.a" name="x"><error message="failed on teardown with y"/></testcase><testcase/></testsuite>`;
  t.same(read(suites(pytest)), [
    'failed file t.b',
    'failed test t.a > x',
    'failed incident t.a > x',
    'failed incident The run was cut short',
  ]);

  const vitest = `<testsuite name="a.test.ts"><testcase classname="a.test.ts" name="a.test.ts">${FAILURE}</testcase></testsuite>`;
  t.same(read(suites(vitest)), ['failed file a.test.ts']);

  const tap = `<testsuite name="a.js"><testsuite name="throws"><testcase name="f is not defined"><failure>stack</failure></testcase></testsuite>
    <testcase name="throws" time="1"><failure/></testcase>
    <testcase name="later"><properties><property name="skip" value="true"/></properties></testcase></testsuite><testsuite name="b.js"/>`;
  t.same(read(suites(tap, 'TAP Tests')), [
    'failed incident a.js > throws > f is not defined',
    'skipped test a.js > later',
    'empty file b.js',
  ]);
});

t.test('an ignored failure does not excuse one that Node leaves unlisted', async (t) => {
  const faults = (failed) => {
    const xml = suites(
      `<testcase name="known" classname="test">${FAILURE}</testcase><!-- fail ${failed} --><!-- cancelled 0 -->`,
    );
    return faultsOf(
      { step: 'command', exitCode: 1, output: '', cases: parseReport(xml, '/room') },
      { ignore: ['known'] },
    );
  };
  t.same(faults(1), []);
  t.match(faults(2), [{ test: 'A test with subtests' }]);
});

t.test('a file that fails under Node is known to lack its cause', async (t) => {
  const xml = suites(
    '<testcase name="a.js" classname="test"><failure message="test failed">[Error]</failure></testcase>',
  );
  t.equal(parseReport(xml, '/room')[0].message, 'test failed');
});

t.test('colours are taken out of messages', async (t) => {
  const xml = suites('<testcase name="a"><failure message="\u001b[48;2;172;62;163m-1\u001b[m"/></testcase>');
  t.match(parseReport(xml, '/room'), [{ message: /^-1$/ }]);
});

t.test('a malformed report names the cause', async (t) => {
  t.throws(() => read(' \n'), /is empty/);
  t.throws(() => read('<testsuites>'), /not well-formed XML, at line 1/);
  t.throws(() => read('sh: 1: cargo: not found'), /neither JUnit XML nor .* It begins "sh: 1: cargo: not found"/);
  t.throws(() => read('<html/>'), /not JUnit XML/);
  t.throws(() => read('<!DOCTYPE x [<!ENTITY a "b">]><testsuites/>'), /DOCTYPE/);
});

t.test('names survive, and no report that is cut short is read', async (t) => {
  const escaped = (text) => text.replace(/[<>&"']/g, (character) => `&#${character.codePointAt(0)};`);
  const names = fc.uniqueArray(fc.stringMatching(/^[\w<>&"'é][\w <>&"'é]{0,20}\w$/), { minLength: 1 });
  const property = fc.property(names, fc.nat(), (names, cut) => {
    const xml = suites(names.map((name) => `<testcase name="${escaped(name)}"/>`).join(''));
    if (parseReport(xml, '/room').some(({ name }, index) => name !== names[index])) return false;
    try {
      return !parseReport(xml.slice(0, cut % xml.length), '/room');
    } catch (error) {
      return error instanceof MalformedReport;
    }
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 4 }));
});

t.test('a large report, full of entities, is read on another thread', async (t) => {
  const xml = suites('<testcase classname="test" name="b &gt; c &amp; &#x22;d&#x22;"/>'.repeat(20_000));
  const { cases, noReport } = await parseReports(new Map([['junit.xml', xml]]), '/room');
  t.same([noReport, cases.length, cases.at(-1)?.name], [undefined, 20_000, 'b > c & "d"']);
});
