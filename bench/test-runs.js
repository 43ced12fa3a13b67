import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { TestRepo, tempDir } from '../test/support/repo.js';
import { inTurn, timed } from './support/harness.js';

const BIN = fileURLToPath(import.meta.resolve('#bin'));
const SOURCE_FILES = 1000;
const DEPENDENCY_FILES = 10_000;
const TEST_FILES = 30;
const TESTS_A_FILE = 10;
const ROUNDS = 3;
const TARGET_ON_NEW_BASE = 2.5;
// Part of a check's time is fixed, so the ratio depends on how long the suite takes.
const SUITES = [
  { shape: 'a longer serial suite', steps: 8e6, concurrency: 1, target: 1.6 },
  { shape: 'a short serial suite', steps: 2e6, concurrency: 1, target: 1.3 },
  { shape: 'a short suite that runs two files at a time', steps: 2e6, concurrency: 2, target: 2.4 },
];
const run = promisify(execFile);

const sourceOf = (n, more = '') =>
  `exports.sum = (count) => { let sum = ${n}; for (let n = 0; n < count; n++) sum = (sum * 31 + n) % 65521; return sum; };
${'exports.pad = () => "a line of ordinary length, to give the file some weight";\n'.repeat(50)}${more}`;

// The tests work the processor, since tests that only wait would cost nothing side by side.
const testsOf = (n, steps, more = '') => `const { test } = require('node:test');
const assert = require('node:assert');
const part = require('../src/${n % 50}/${n}.js');
for (let n = 0; n < ${TESTS_A_FILE}; n++) test('part ${n} sums ' + n, () => assert.ok(part.sum(${steps} + n) >= 0));
${more}`;

function project(steps) {
  const sources = Array.from({ length: SOURCE_FILES }, (_, n) => [`src/${n % 50}/${n}.js`, sourceOf(n)]);
  const tests = Array.from({ length: TEST_FILES }, (_, n) => [`test/${n}.test.js`, testsOf(n, steps)]);
  return new TestRepo({
    ...Object.fromEntries([...sources, ...tests]),
    'package.json': '{}\n',
    '.gitignore': 'junit.xml\n',
  });
}

/** One `loopgate check --criterion red-green`, from its start to its exit, for a commit that adds a function and its test. */
async function measureSuite({ shape, steps, concurrency, target }) {
  const source = project(steps);
  const tests = {
    setup: `mkdir -p node_modules/bulk && cd node_modules/bulk && seq ${DEPENDENCY_FILES} | xargs touch`,
    setup_inputs: ['package.json'],
    command: `node --test --test-concurrency=${concurrency} --test-reporter=junit --test-reporter-destination=junit.xml test/*.test.js`,
    junit: 'junit.xml',
  };
  const config = { store: 'sqlite:state.db', data_dir: 'data', repos: { app: { path: source.dir, tests } } };
  const configFile = join(tempDir({ 'loopgate.yaml': JSON.stringify(config) }), 'loopgate.yaml');
  const options = { cwd: source.dir, env: { PATH: process.env.PATH, HOME: process.env.HOME } };
  let part = 0;

  // It exits 0 only where the claim is witnessed.
  function check(base) {
    const n = part++;
    source.git('reset', '--hard', base);
    source.commit('feat: double a number', {
      [`src/${n % 50}/${n}.js`]: sourceOf(n, 'exports.double = (value) => value * 2;\n'),
      [`test/${n}.test.js`]: testsOf(n, steps, `test('part ${n} doubles', () => assert.equal(part.double(21), 42));\n`),
    });
    const args = [BIN, 'check', '--config', configFile, '--criterion', 'red-green', '--base', base];
    return timed(() => run(process.execPath, args, options));
  }

  await check(source.base);
  let base;
  const [bare, onNew, onKnown] = await inTurn(
    ROUNDS,
    () => {
      // Work that was witnessed would be a known base.
      base = source.commit('Move on', { 'src/version.js': `exports.version = ${part};\n` });
      return timed(() => run('sh', ['-c', tests.command], options));
    },
    () => check(base),
    () => check(base),
  );
  return [
    ['new', onNew, TARGET_ON_NEW_BASE],
    ['known', onKnown, target],
  ].map(([kind, time, most]) => ({
    name: `a one-shot red-green check on a ${kind} base, against ${shape}`,
    ratio: time / bare,
    target: `at most ${most}`,
    detail: `${Math.round(time)} ms against ${Math.round(bare)} ms, medians of ${ROUNDS}`,
  }));
}

export async function measure() {
  const results = [];
  for (const suite of SUITES) results.push(...(await measureSuite(suite)));
  return results;
}
