import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BASE, RAISED, TESTS } from '../reviews/shop.js';
import { gitEnv, putFiles, TestRepo } from '../support/repo.js';

export const FIXTURES = fileURLToPath(new URL('../fixtures', import.meta.url));
export const folderOf = (format) => join(FIXTURES, `format-${format}`);

export const READS = [
  '/lanes',
  '/lanes/stalled/cycles',
  '/lanes/night/cycles',
  '/goals',
  '/decisions',
  '/decisions?verdict=WITNESSED',
  '/deliveries',
  '/bench/episodes',
  '/reviews',
];
export const KEYED_CYCLE = [
  '/lanes/stalled/streak',
  { actionable: true, items: [{ id: '#1' }] },
  { 'idempotency-key': 'cycle' },
];
export const KEYED_TURN = [
  '/adjudicate',
  { claimed_done: true, claim: 'añadí ✓', goal: 'open', turn_tokens: 900 },
  { 'idempotency-key': 'turn' },
];
export const EVENT = ['/lanes/merge/streak', { actionable: true, events: [{ kind: 'pr_merged', item: '#2' }] }];

/** A commit with the same id on every machine. */
export function steadyCommit(repo, subject, files) {
  putFiles(repo.dir, files);
  repo.git('add', '--all');
  const env = {
    ...process.env,
    ...gitEnv,
    GIT_AUTHOR_DATE: '1800000000 +0000',
    GIT_COMMITTER_DATE: '1800000000 +0000',
  };
  execFileSync('git', ['commit', '--quiet', '--message', subject], { cwd: repo.dir, env });
  return repo.git('rev-parse', 'HEAD');
}

export function steadyRepo() {
  const repo = new TestRepo();
  steadyCommit(repo, 'Start the project', { 'a.js': 'one();\n' });
  // Beside the main line, so that the ids on that line stay as every format's fixtures have them.
  repo.git('switch', '--quiet', '--create', 'shop');
  steadyCommit(repo, 'Open the shop', BASE);
  steadyCommit(repo, 'feat: raise the tax', RAISED);
  repo.git('switch', '--quiet', 'main');
  return repo;
}

/** `build` is the command of the witness that the queued turn waits for. */
export function storyConfig(store, build) {
  const repos = { app: { path: steadyRepo().dir, tests: TESTS } };
  return { store, sandbox: 'none', repos, witnesses: { build: { type: 'command', command: build } } };
}

export async function readAll(api, paths = READS) {
  const answers = await Promise.all(paths.map((path) => api.get(path)));
  const parse = ({ body, text }) =>
    body ??
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return Object.fromEntries(paths.map((path, index) => [path, parse(answers[index])]));
}
