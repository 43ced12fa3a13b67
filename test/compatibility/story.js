import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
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
  return repo;
}

export async function readAll(api) {
  const answers = await Promise.all(READS.map((path) => api.get(path)));
  const parse = ({ body, text }) =>
    body ??
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return Object.fromEntries(READS.map((path, index) => [path, parse(answers[index])]));
}
