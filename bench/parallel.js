// A list of eight tasks whose agent takes 20 seconds each, with four agents against one.
import { execa } from 'execa';
import { gitEnv, TestRepo } from '../test/support/repo.js';
import { BIN } from '../test/support/service.js';
import { timed } from './support/harness.js';

const TASKS = 8;
const tests = {
  command: 'node --test --test-reporter=junit --test-reporter-destination=report.xml test/*.test.js',
  junit: 'report.xml',
};
const testOf = (name) =>
  `const test = require("node:test"); test("${name}", () => require("node:assert").equal(require("../src/${name}.js")(7), 28));`;
const SOURCE = 'module.exports = (cents) => cents * 3 + cents;';
const AGENT = `sleep 20; name=part$LOOPGATE_TASK; echo '${SOURCE}' > src/$name.js
echo '${testOf('NAME')}' | sed "s/NAME/$name/g" > test/$name.test.js; git add -A; git commit -qm "feat: $name"`;

/** From the command's start to its exit. It throws unless every task lands. */
function night(parallel) {
  const repo = new TestRepo({
    'src/tax.js': SOURCE,
    'test/tax.test.js': testOf('tax'),
    'TASKS.md': Array.from({ length: TASKS }, (_, at) => `- [ ] Add part ${at + 1}\n`).join(''),
    'loopgate.yaml': JSON.stringify({ repos: { app: { path: '.', criteria: ['red-green'], tests } } }),
  });
  const args = [BIN, 'run', '--tasks', 'TASKS.md', '--parallel', String(parallel), '--', 'sh', '-c', AGENT];
  return timed(() => execa(process.execPath, args, { cwd: repo.dir, env: gitEnv }));
}

export async function measure() {
  const [one, four] = [await night(1), await night(4)];
  const detail = `${(four / 1000).toFixed(0)} s against ${(one / 1000).toFixed(0)} s`;
  return [{ name: 'eight tasks with --parallel 4, against 1', ratio: four / one, target: 'at most 0.4', detail }];
}
