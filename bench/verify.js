import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { verify } from '#src/witnesses/verify/index.js';
import { openLocalRepo } from '../test/support/witness-input.js';
import { median, timed } from './support/harness.js';

const COMMITS = 100_000;
const ROUNDS = 5;
const TEAMS = 20;

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** A stream for git fast-import. Each commit stamps a phase and rewrites a file; one in a hundred is a revert. */
function history() {
  return Array.from({ length: COMMITS }, (_, n) => {
    const subject = n % 100 === 99 ? `Revert "AUTH: AUTH${n - 1} change the login"` : `AUTH: AUTH${n} change the login`;
    const message = `${subject}\n\nThe session was kept for too long, so it now ends with the browser.\n`;
    const committer = `committer Test <test@example.com> ${1_600_000_000 + n * 60} +0000\n`;
    const file = `M 644 inline team${n % TEAMS}.js\n${data(`export const step = ${n};\n`)}`;
    return `commit refs/heads/main\n${committer}${data(message)}${file}`;
  }).join('');
}

/** Times `verify` against a plain `git log` of the same history, in turn, and gives the medians' ratios. */
export async function measure() {
  const dir = mkdtempSync(join(tmpdir(), 'loopgate-bench-'));
  const git = (args, input) =>
    execFileSync('git', args, { cwd: dir, env, input, stdio: ['pipe', 'ignore', 'inherit'] });
  let repo;
  try {
    git(['init', '--quiet', '--bare', '--initial-branch=main']);
    git(['fast-import', '--quiet'], history());
    repo = await openLocalRepo('bench', { path: dir });
    const input = { repo, commit: await repo.git.resolve('main'), askedAt: 0, signal: new AbortController().signal };
    const ask = async (number, expected) => {
      const { outcome } = await verify.look(
        { kind: 'verify', ref: 'main', plan: 'AUTH', phase: `AUTH${number}` },
        input,
      );
      if (outcome !== expected) throw new Error(`AUTH${number} was ${outcome}, not ${expected}`);
    };
    // A new phase in each round, so that only the last case finds an earlier search to go on from.
    const cases = [
      ['a phase that no commit stamps', 1.5, (round) => ask(COMMITS + round, 'not_yet')],
      ['a phase stamped at the very start, and since built over', 3, (round) => ask(round, 'witnessed')],
      ['a phase that was asked after before', 0.5, (round) => ask(COMMITS + round, 'not_yet')],
    ].map(([name, most, work]) => ({ name, most, work, times: [] }));
    const logs = [];
    for (let round = 0; round < ROUNDS; round++) {
      logs.push(await timed(() => git(['log'])));
      for (const { work, times } of cases) times.push(await timed(() => work(round)));
    }
    return cases.map(({ name, most, times }) => ({
      name: `verify on 100,000 commits: ${name}`,
      ratio: median(times) / median(logs),
      target: `at most ${most} of one git log`,
      detail: `${Math.round(median(times))} ms against ${Math.round(median(logs))} ms, medians of ${ROUNDS}`,
    }));
  } finally {
    await repo?.close();
    rmSync(dir, { recursive: true, force: true });
  }
}
