import t from 'tap';
import { judgeAll } from '../support/scripted-claims.js';
import { scriptedNode } from '../support/scripted-node.js';
import { fix, green, LOWER, SPACES, suite } from '../support/slug.js';

const BROKEN = "test('needs a printer', () => assert.fail());";
const scripts = { 'package.json': { scripts: { a: 'mocha a', b: 'mocha b', both: 'mocha a; mocha b' } } };
const script = (_, ...rest) => scriptedNode('node --test', ...rest);
const rowsOf = (expected, commands) => commands.map((command) => [command, expected, { tests: { command } }]);
const defaults = { script, work: fix, tests: { junit: 'junit.xml', ignore: ['needs a printer'] } };

t.test('an ignored failure hides no other test', async (t) => {
  judgeAll(t, { ...defaults, base: { ...green, ...scripts, ...suite(BROKEN, LOWER, SPACES) } }, [
    ...rowsOf('refused', ['npx mocha --bail', 'python -m pytest -xq', 'cargo test', 'go test -failfast ./...']),
    ...rowsOf('refused', ['mocha a && mocha b', 'npm run a && npm run b']),
    ...rowsOf('witnessed', ['tsc && mocha', 'npm run both && echo done', 'cargo test --no-fail-fast', 'go test -x']),
  ]);
});

t.test('with no failure to excuse, the command may stop at one', async (t) => {
  judgeAll(t, { ...defaults, base: { ...green, ...suite(LOWER, SPACES) } }, rowsOf('witnessed', ['mocha --bail']));
});
