import { posix } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { checkedHoldout } from '#src/goals/holdout.js';
import { holds } from '../support/property.js';

t.test('held-out tests that cannot be written into a checkout are refused, with the cause', async (t) => {
  const many = Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`t${index}`, '']));
  for (const [holdout, cause] of [
    [{}, /no file/],
    [many, /limit is 200/],
    [{ a: 'é'.repeat(256 * 1024), b: 'x' }, /512 KiB/],
    [{ '/etc/a': '' }, /root/],
    [{ 'test/../../a': '' }, /root/],
    [{ 'test/': '' }, /root/],
    [{ 'test\\a.js': '' }, /backslash/],
    [{ 'a/.GIT/hooks/x': '' }, /\.git/],
    [{ ['x'.repeat(256)]: '' }, /too long/],
    [{ a: '', './a': '' }, /twice/],
    [{ a: '', 'a/b': '' }, /file and a folder/],
  ]) {
    t.throws(() => checkedHoldout(holdout), { status: 400, message: cause });
  }
  t.same(checkedHoldout({ './test/añadí a.js': 'x' }), { 'test/añadí a.js': 'x' });
});

t.test('a path that is taken stays inside the checkout', (t) =>
  holds(t, [fc.array(fc.constantFrom('a', '.', '..', '/', '/', '\0'), { maxLength: 8 })], (parts) => {
    try {
      const [path] = Object.keys(checkedHoldout({ [parts.join('')]: '' }));
      return posix.resolve('/work', path) === `/work/${path}` && !path.includes('\0');
    } catch (error) {
      return error.status === 400;
    }
  }),
);
