import t from 'tap';
import { counterOf } from '#src/rules/checks/check.js';

t.test('the count is the last figure that the expression finds', async (t) => {
  const count = counterOf('^Found ([\\d,]+) errors?');
  t.equal(count({ exitCode: 1, output: 'Found 1 error\nFound 1,204 errors' }), 1204);
  t.equal(count({ exitCode: 0, output: 'All good' }), 0);
  t.equal(count({ exitCode: 1, output: 'It crashed' }), undefined);
  t.equal(count({ exitCode: 137, stopped: 'at a limit', output: 'Found 1 error' }), undefined);
});

t.test('a wrong expression is named', async (t) => {
  t.throws(() => counterOf('(\\d+'), /count is not a regular expression \(Unterminated group\)/);
  t.throws(() => counterOf('\\d+ errors'), /needs a group/);
});
