import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { needsLook, weighTurn } from '#src/lanes/progress.js';
import { holds } from '../support/property.js';

const none = { failing: [], passing: [], failingAtBase: [] };
const goal = { id: 'g', baseTree: 'base' };
/** Tests are letters. At the base, x and y fail and p passes. */
const tests = (failing, passing) => ({
  failing: [...failing],
  passing: [...passing],
  failingAtBase: [...'xy'],
  passedAtBase: 1,
});
const red = tests('xy', 'p');
const claim = (results) => ({ ...results, claimed: true });
const counted = (count) => claim({ ...none, failing: ['lint'], problemsLeft: { lint: count } });

/** Each turn brings a new tree. A mark is `+` or `-`, or where the service looked, `P` or `N`. */
function night(turns, every = 3) {
  let trail;
  const marks = turns.map((results, index) => {
    const asked = {
      ...(results?.claimed ? results : { ...none, claimed: false }),
      verdict: 'NOT_YET',
      tree: `t${index}`,
      goal,
    };
    const look = needsLook(trail, asked, every) ? results : undefined;
    const step = weighTurn(trail, { ...asked, look });
    trail = JSON.parse(JSON.stringify(step.trail));
    return (look ? 'NP' : '-+')[Number(step.progress)];
  });
  return marks.join('');
}

const times = (count, results) => Array(count).fill(results);

for (const [name, turns, expected] of [
  ['work that moves no test', times(6, red), '++NNNN'],
  ['the first task, done again and again', times(8, tests('y', 'px')), '++P++NNN'],
  ['a cleared blocker ends the stall', [...times(4, red), ...times(2, tests('y', 'px'))], '++NNP+'],
  ['new tests that pass', ['a', 'ab', 'abc', 'abcd', 'abcde', 'abcdef'].map((own) => tests('xy', `p${own}`)), '++P++P'],
  ['a test under ever new names', [...'abcdef'].map((own) => tests('xy', `p${own}`)), '++P++N'],
  ['a test taken out and put back', [...times(5, tests('xy', 'pa')), red, tests('xy', 'pa')], '++P++NN'],
  ['a crash, and the same tests after it', [...times(3, red), tests('', ''), red], '++NNN'],
  ['new tests after old ones were dropped', [...times(5, tests('xy', 'pabc')), red, tests('xy', 'pd')], '++P++NP'],
  ['work after a refuted claim', [claim(red), red, tests('y', 'px'), red], '-+P+'],
  ['tests that a claim has shown already', [claim(tests('xy', 'pa')), ...times(2, tests('xy', 'pa'))], '-+N'],
  ['a service that cannot look', times(5, undefined), '+++++'],
  ['five problems, one fewer a turn', [4, 3, 2, 1].map(counted), '++++'],
  ['a count that stays, or only comes back', [4, 4, 6, 5, 4, 3].map(counted), '+----+'],
]) {
  t.equal(night(turns), expected, name);
}
t.equal(night(times(4, red), 0), '++++', 'looks can be turned off');

t.test('work that shows something at least every third turn is always progress', (t) =>
  holds(t, [fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 20 })], (gaps) => {
    const passingAfter = (steps) => ['p', ...Array.from({ length: steps }, (_, n) => `new ${n}`)];
    const turns = gaps.flatMap((gap, done) => [
      ...times(gap - 1, tests('xy', passingAfter(done))),
      tests('xy', passingAfter(done + 1)),
    ]);
    assert.doesNotMatch(night(turns), /[N-]/);
  }),
);

t.test('a lane of format 1 still knows its trees', async (t) => {
  const turn = (tree, name) => ({
    ...none,
    claimed: false,
    verdict: 'NOT_YET',
    tree,
    code: name && { commit: tree, name },
  });
  const { trail } = weighTurn(undefined, turn('old'));
  const again = weighTurn(trail, turn('old', 'its code'));
  t.same([again.progress, weighTurn(again.trail, turn('with a comment', 'its code')).progress], [false, false]);
  t.ok(weighTurn(again.trail, turn('new', 'new code')).progress);
});
