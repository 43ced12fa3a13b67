// Audits the last commits of a repository one at a time, to show how often honest work is turned away.
// Usage: node bench/history.js [FOLDER] [COUNT]
import { runGit } from '#src/git/command.js';
import { messageOf } from '#src/support/errors.js';
import { oneLine, shortId } from '#src/support/text.js';
import { commitAudit } from '#src/witnesses/commit-audit/index.js';
import { openLocalRepo } from '../test/support/witness-input.js';

const LABELS = { 'diff-witnessed': 'accepted', 'subject-only': 'contradicted', abstain: 'abstained' };

async function auditHistory(repo, count) {
  const head = await repo.git.resolve('HEAD');
  const { stdout } = await runGit(repo.git.location, ['rev-list', '--no-merges', `--max-count=${count}`, head]);
  const commits = stdout.trim().split('\n');
  const counts = { accepted: 0, contradicted: 0, abstained: 0, refused: 0 };
  const times = [];
  for (const commit of commits) {
    const started = performance.now();
    const { rung, reason } = await commitAudit
      .look({ kind: 'commit-audit', ref: commit }, { repo, commit, signal: AbortSignal.timeout(60_000) })
      .catch((error) => ({ reason: messageOf(error) }));
    times.push(performance.now() - started);
    const label = LABELS[rung] ?? 'refused';
    counts[label]++;
    if (label === 'accepted') continue;
    console.log(`${shortId(commit)} ${label} (${reason}): ${oneLine((await repo.git.commit(commit)).subject)}`);
  }
  const shares = Object.entries(counts).map(
    ([label, n]) => `${n} ${label} (${((100 * n) / commits.length).toFixed(1)}%)`,
  );
  const median = times.sort((a, b) => a - b)[times.length >> 1];
  console.log(`${commits.length} commits: ${shares.join(', ')}. Median audit: ${median.toFixed(2)} ms.`);
}

const [path = '.', count = '200'] = process.argv.slice(2);
let repo;
try {
  if (!/^[1-9]\d{0,5}$/.test(count)) throw new Error(`COUNT must be a whole number from 1 to 999999, not ${count}.`);
  repo = await openLocalRepo('history', { path });
  await auditHistory(repo, count);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
} finally {
  await repo?.close();
}
