import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { weighTurn } from '#src/lanes/progress.js';
import { holds } from '../support/property.js';

const none = { failing: [], passing: [], failingAtBase: [] };
const work = (tree) => ({ ...none, claimed: false, verdict: 'NOT_YET', tree });
const witnessed = (tree) => ({ ...none, claimed: true, verdict: 'WITNESSED', tree });
const refuted = (tree, failing, passing = '') => ({
  ...work(tree),
  claimed: true,
  failing: [...failing],
  passing: [...passing],
});
const inGoal = (id, turns) => turns.map((turn) => ({ ...turn, goal: { id, baseTree: 'base' } }));

function progressOf(turns) {
  let trail;
  const marks = turns.map((turn) => {
    const step = weighTurn(trail, turn);
    trail = JSON.parse(JSON.stringify(step.trail));
    return Number(step.progress);
  });
  return marks.join('');
}

const stories = [
  ["a lane's first tree is new", [work('a'), work('a')], '10'],
  ["a goal's base is not", inGoal('g', [work('base'), work('a')]), '01'],
  ['going back and forth', ['a', 'b', 'a', 'b'].map(work), '1100'],
  ['a tree is witnessed once', [work('a'), witnessed('a'), witnessed('a'), witnessed('b')], '1101'],
  ['a head that cannot be read', [work(undefined), witnessed(undefined)], '00'],
  ['a refusal', [{ ...witnessed('a'), verdict: 'REFUSED' }], '0'],
  ['refuted claims on ever new trees', [refuted('a', 'x'), refuted('b', 'x'), refuted('c', 'x')], '000'],
  ['one try at standing blockers', [refuted('a', 'x'), work('b'), work('c'), refuted('d', 'x'), work('e')], '01000'],
  ['clearing a blocker earns a new try', [refuted('a', 'xy'), work('b'), refuted('c', 'y', 'x'), work('d')], '0111'],
  [
    'breaking a test to mend it again',
    [refuted('a', 'xy'), refuted('b', 'y', 'x'), refuted('c', 'xy'), refuted('d', 'y', 'x')],
    '0100',
  ],
  ['a blocker that only vanished', [refuted('a', 'xy'), refuted('b', 'z'), refuted('c', 'y', 'x')], '001'],
  ['a test that passed all along', [refuted('a', 'x'), refuted('b', 'x', 'y')], '00'],
  [
    'the first claim clears a test that failed at the base',
    [{ ...refuted('a', 'y', 'x'), failingAtBase: ['x', 'y'] }],
    '1',
  ],
  [
    'a witnessed claim lifts the blockers',
    [refuted('a', 'x'), work('b'), witnessed('c'), work('d'), work('e')],
    '01111',
  ],
  [
    "a new goal leaves the last one's blockers behind",
    [...inGoal('g', [refuted('a', 'x'), work('b'), work('c')]), ...inGoal('h', [work('d'), work('e')])],
    '01011',
  ],
];
for (const [name, turns, expected] of stories) t.equal(progressOf(turns), expected, name);

t.test('with finite evidence progress runs out, however the turns are ordered', (t) => {
  const tree = fc.constantFrom('base', 'a', 'b', 'c');
  const claim = fc.tuple(tree, fc.subarray([...'xyz'], { minLength: 1 }));
  const turn = fc.oneof(
    tree.map(work),
    claim.map(([name, failing]) =>
      refuted(
        name,
        failing,
        [...'xyz'].filter((test) => !failing.includes(test)),
      ),
    ),
  );
  return holds(t, [fc.array(turn, { maxLength: 60, size: 'max' })], (turns) => {
    const resets = progressOf(inGoal('g', turns)).replaceAll('0', '').length;
    assert.ok(resets <= 6, 'three new trees and three tests are all the evidence there is');
  });
});
