import { execFileSync } from 'node:child_process';
import { inTurn, ms, serve, timed } from './support/harness.js';
import { repoWithFixes } from './support/history.js';

const WARM_UP = 200;
const COMMITS = 400;

export async function measure() {
  const { dir, commits } = repoWithFixes(WARM_UP + COMMITS);
  const service = await serve({ repos: { app: { path: dir } } });
  async function audit(head_ref) {
    const { verdict } = await service.call('/adjudicate', { claimed_done: true, head_ref });
    if (verdict !== 'WITNESSED') throw new Error(`${head_ref} was ${verdict}`);
  }
  for (const commit of commits.splice(0, WARM_UP)) await audit(commit);
  const [ours, show] = await inTurn(
    COMMITS,
    (n) => timed(() => audit(commits[n])),
    (n) => timed(() => execFileSync('git', ['show', commits[n]], { cwd: dir })),
  );
  await service.stop();
  const name = 'an uncached audit over HTTP, durably recorded, against one spawned git show';
  return [
    {
      name,
      ratio: ours / show,
      target: 'at most 0.75',
      detail: `${ms(ours)} against ${ms(show)}, medians of ${COMMITS}`,
    },
  ];
}
