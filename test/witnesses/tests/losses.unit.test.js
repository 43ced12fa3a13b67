import fc from 'fast-check';
import t from 'tap';
import { counting, silentCanaries } from '#src/rules/faults/faults.js';
import { lossesSince } from '#src/rules/faults/losses.js';

const STATUS = { '+': 'passed', '-': 'failed', '~': 'skipped' };

/** `+a -b ~c` is a passed, a failed and a skipped test, and `+a@x` is one in the file x. */
const run = (text) =>
  text.split(' ').map((word) => {
    const [id, origin = ''] = word.slice(1).replaceAll('>', ' > ').split('@');
    const name = id.split(' > ').at(-1);
    return { id, name, titles: [name], origin, status: STATUS[word[0]], kind: 'test', message: '' };
  });

for (const [name, before, after, expected] of [
  ['a reordering', '+a -b', '+b +a', []],
  ['a skip', '+a -b', '+a ~b +new', ['skipped b']],
  ['a test that was always skipped', '+a ~b', '+a', []],
  ['one of two with the same name', '+a -a', '+a', ['missing a']],
  ['a generated name', '+a -at1 +b', '+a +at2 +b', []],
  ['one new name for two', '+a +at1 +at2 +b', '+a +at3 +b', ['missing at2']],
  ['a new name elsewhere', '+a -b +c +d', '+a +c +d +new', ['missing b']],
  ['a generated name that moved', '+at1 +b +c', '+b +c +at2', []],
  ['a failing test, and a like name elsewhere', '-at1 +b +c', '+b +c +at2', ['missing at1']],
  ['a new name in another file', '+a@x -b@x', '+a@x +new@y', ['missing b']],
  ['a new name that fails', '+a +b', '+a -new', ['missing b']],
  ['a parent that is now reported by what fails inside it', '+p>ok +p +a', '-p>ok +a', []],
  ['a parent that now reaches its subtests', '-p +a +b', '+a +p>kid +b', []],
]) {
  t.same(
    lossesSince(run(before), run(after)).map(({ how, id }) => `${how} ${id}`),
    expected,
    name,
  );
}

const lists = fc.array(fc.tuple(fc.constantFrom('+', '-'), fc.constantFrom(...'abcde')), { minLength: 2 });
const dropping = fc.property(lists, fc.nat(), (list, at) => {
  const before = run(list.map((pair) => pair.join('')).join(' '));
  const after = before.map((one) => ({ ...one, status: 'passed' }));
  return (
    lossesSince(before, after).length === 0 && lossesSince(before, after.toSpliced(at % list.length, 1)).length === 1
  );
});
t.doesNotThrow(() => fc.assert(dropping, { seed: 4 }), 'dropping any one test is a loss');

t.test('ignore and must_fail', async (t) => {
  const cases = run('-t.test_canary>test_real@t.test_canary -t.test_canary>test_canary@t.test_canary');
  const left = (exemptions) => counting(cases, exemptions).map(({ name }) => name);
  t.same(left({ must_fail: ['*canary*'] }), ['test_real'], "a file's name does not make its tests canaries");
  t.same(left({ ignore: ['t/test_canary.py::test_real'] }), ['test_canary']);
  const unloaded = [{ ...run('-t.test_canary')[0], kind: 'file', file: { isOneTest: false } }];
  t.same(silentCanaries(unloaded, { must_fail: ['*canary*'] }), ['*canary*'], 'nor is a file that does not load one');
});
