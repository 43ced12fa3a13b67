import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { pino } from 'pino';
import { openLocalRepo } from '#src/repos/local.js';
import { openWorkshop } from '#src/runs/workshop.js';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { TestRepo, tempDir } from '../test/support/repo.js';
import { median, timed } from './support/harness.js';

const SOURCE_FILES = 1000;
const DEPENDENCY_FILES = 10_000;
const TESTS = 300;
const ROUNDS = 3;

const tests = {
  setup: `mkdir -p node_modules/bulk && cd node_modules/bulk && seq ${DEPENDENCY_FILES} | xargs touch`,
  setup_inputs: ['package.json'],
  command: 'node --test --test-reporter=junit --test-reporter-destination=junit.xml test/*.test.js',
  junit: 'junit.xml',
};

// Each test takes 10 ms by the clock, so that the suite takes about three seconds on any machine.
const suite = `const { test } = require('node:test');
for (let n = 0; n < ${TESTS}; n++) {
  test('part ' + n, (_, done) => { require('../src/' + (n % 50) + '/' + n + '.js'); setTimeout(done, 10); });
}\n`;

function project() {
  const sources = Array.from({ length: SOURCE_FILES }, (_, n) => [
    `src/${n % 50}/${n}.js`,
    `exports.part = ${n};\n${'exports.pad = () => "a line of ordinary length, to give the file some weight";\n'.repeat(50)}`,
  ]);
  const files = { 'package.json': '{}\n', '.gitignore': 'junit.xml\n', 'test/parts.test.js': suite };
  return new TestRepo({ ...Object.fromEntries(sources), ...files, 'src/answer.js': 'exports.answer = 0;\n' });
}

/** A verdict on a commit not seen before, with warm caches, against the bare runs of the suite that it needs. */
export async function measure() {
  const source = project();
  const repo = await openLocalRepo('app', { path: source.dir, tests });
  const log = pino({ level: 'silent' });
  const workshop = await openWorkshop({ dataDir: tempDir(), sandbox: 'bubblewrap', hidden: [source.dir], log });
  const backend = createTestsBackend(workshop);
  let answer = 0;

  async function verdict(kind, runs) {
    const check = `require('node:test')('answer', () => require('node:assert').ok(require('../src/answer.js').answer));\n`;
    const commit = source.commit('Change the answer', {
      'src/answer.js': `exports.answer = ${++answer};\n`,
      'test/parts.test.js': kind === 'red-green' ? `${suite}${check}// ${answer}\n` : suite,
    });
    const steps = [];
    const report = (step) => steps.push(step);
    const scene = {
      repo,
      commit,
      base: source.base,
      allowTestChanges: [],
      signal: new AbortController().signal,
      report,
    };
    return timed(async () => {
      const { outcome, detail } = await backend.look({ kind, ref: commit }, scene);
      const made = steps.filter((step) => step.startsWith('Running')).length;
      if (outcome !== 'witnessed' || (runs && made !== runs)) throw new Error(`${outcome} in ${made} runs: ${detail}`);
    });
  }

  try {
    await verdict('tests-pass');
    const cases = [
      { kind: 'tests-pass', runs: 1, times: [] },
      { kind: 'red-green', runs: 3, times: [] },
    ];
    const bare = [];
    for (let round = 0; round < ROUNDS; round++) {
      const options = { cwd: source.dir, env: { PATH: process.env.PATH } };
      bare.push(await timed(() => promisify(execFile)('sh', ['-c', tests.command], options)));
      for (const { kind, runs, times } of cases) times.push(await verdict(kind, runs));
    }
    return cases.map(({ kind, runs, times }) => ({
      name: `${kind} with warm caches, on ${SOURCE_FILES} files and ${DEPENDENCY_FILES} installed ones`,
      ratio: median(times) / (runs * median(bare)),
      target: 'at most 1.25 of the bare test runs that it needs',
      detail: `${Math.round(median(times))} ms against ${runs} × ${Math.round(median(bare))} ms, medians of ${ROUNDS}`,
    }));
  } finally {
    await workshop.close();
    await repo.close();
  }
}
