import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { isWithinShare, nextPosition } from '#src/queue/queue.js';
import { holds } from '../support/property.js';

const shareOf = (caller) => ({ caller, repo: 'app' });

function join(queue, caller) {
  queue.push({ ...shareOf(caller), position: nextPosition(queue, shareOf(caller)) });
  queue.sort((a, b) => a.position - b.position);
}

t.test('tokens that take all they can leave room for the next', async (t) => {
  const queue = [];
  const held = [...'abcd'].map((caller) => {
    while (isWithinShare(queue, shareOf(caller), 64)) join(queue, caller);
    return queue.filter((place) => place.caller === caller).length;
  });
  t.same(held, [32, 16, 8, 4]);
  t.ok(isWithinShare(queue, { caller: 'a', repo: 'other' }, 64), "and for a token's other repository");
});

t.test('shares take turns', async (t) => {
  const queue = [];
  for (const caller of 'aaaabbc') join(queue, caller);
  t.equal(queue.map(({ caller }) => caller).join(''), 'abcabaa');
});

t.test('no turn is passed over for ever, whoever arrives after it', (t) =>
  holds(t, [fc.array(fc.constantFrom(...'bcd'), { minLength: 30, maxLength: 30 })], (arrivals) => {
    const queue = [];
    for (const caller of 'aaa') join(queue, caller);
    for (const caller of arrivals) {
      join(queue, caller);
      queue.shift();
    }
    assert.ok(queue.every(({ caller }) => caller !== 'a'));
  }),
);
