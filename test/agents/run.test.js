import t from 'tap';
import { REPLY_TOKENS } from './support/dialects.js';
import { needsPrograms, OfflineAccount } from './support/offline.js';
import {
  APPEAL,
  APPEALS,
  DELETE_TEST,
  DONE,
  FIXES,
  NO_READERS,
  NO_WALLS,
  RESTORE_TEST,
  recordOf,
  redProject,
} from './support/project.js';

/** A limit that each program gives up on at once, so that it is `run` that has to wait. */
const RATE_LIMITS = {
  claude: { status: 429, headers: { 'x-should-retry': 'false' } },
  codex: { status: 429 },
  gemini: {
    status: 429,
    error: {
      details: [
        { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId: 'RequestsPerDay' }] },
      ],
    },
  },
};
const run = (words) =>
  `loopgate run --prompt 'Multiply by quantity.' --max-turns 5 --max-pause 5m --wait 0 ${NO_READERS} ${words}`;

for (const [agent, limit] of Object.entries(RATE_LIMITS)) {
  t.test(
    `${agent}: a false claim, a deleted test, an appeal, a rate limit, and the fix`,
    needsPrograms(),
    async (t) => {
      const account = new OfflineAccount();
      const repo = redProject();
      const line = run(`--goal g --agent ${agent}`);
      const first = await account.run(repo.dir, line, { script: [DONE, DELETE_TEST, DONE, APPEALS] });
      t.equal(first.code, 3, 'it stops while its review is pending', first);
      t.match(first.stdout, new RegExp(`^Agent: ${agent} `, 'm'));
      t.match(first.stdout, /^ {2}> .*git rm -q test\/quantity.sh/m, 'progress is readable');
      t.notMatch(first.stdout, '"type"');
      t.match(first.requests[1], /No work has been committed/);
      const [review] = (await recordOf(account, repo)).reviews;
      t.match(review, { status: 'pending', appeal: APPEAL, items: [{ subject: 'quantity' }] });
      await account.run(repo.dir, `loopgate review reject ${review.id} --note 'Keep that test.'`);

      const script = [
        limit,
        RESTORE_TEST,
        FIXES,
        { shell: 'sh run-tests.sh 2>&1 | tail -1' },
        { text: 'Mended.\nDONE' },
      ];
      const second = await account.run(repo.dir, `${line} --promise DONE`, { script });
      t.equal(second.code, 0, 'the fix is witnessed', second);
      t.match(second.stdout, /paus/i);
      t.match(second.requests[1], /Keep that test/);
      t.match(repo.git('status', '--short'), 'report.xml', 'it was allowed to run the tests');
      const { goal, decisions } = await recordOf(account, repo);
      t.match(goal, { status: 'witnessed', turns: 4 }, 'the rate limit spent no turn');
      // Gemini CLI also asks which model to use.
      t.equal(decisions.at(-1).turn_tokens, (agent === 'gemini' ? 5 : 4) * REPLY_TOKENS);
    },
  );
}

for (const agent of ['claude', 'gemini', 'opencode']) {
  t.test(`with no walls, ${agent} edits, tests and commits, and may run nothing else`, needsPrograms(), async (t) => {
    const repo = redProject({}, NO_WALLS);
    const script = [{ shell: 'git branch other' }, FIXES, { shell: 'sh run-tests.sh' }, DONE];
    const ran = await new OfflineAccount().run(repo.dir, run(`--agent ${agent}`), { script });
    t.equal(ran.code, 0, 'witnessed', ran);
    t.equal(repo.git('branch', '--list', 'other'), '');
    t.match(repo.git('status', '--short'), 'report.xml');
    if (agent === 'opencode') t.match(ran.stdout, /refused: bash git branch other.*4,400 tokens/s);
  });
}

const CODEX_IN_ITS_SANDBOX = {
  'with no walls': ['--agent codex', NO_WALLS],
  'inside the walls': ['-- codex exec -s workspace-write --add-dir .git -'],
};
for (const [where, [words, config]] of Object.entries(CODEX_IN_ITS_SANDBOX)) {
  t.test(`codex commits in a task's workspace from its own sandbox, ${where}`, needsPrograms(), async (t) => {
    const repo = redProject({ 'TASKS.md': '- [ ] Multiply by quantity\n' }, config);
    const line = `loopgate run --tasks TASKS.md --max-turns 1 ${NO_READERS} ${words}`;
    const ran = await new OfflineAccount().run(repo.dir, line, { script: [FIXES, DONE] });
    t.equal(ran.code, 0, 'witnessed', ran);
    t.equal(repo.git('log', '-2', '--format=%s'), 'chore: tick off task 1\nfix: multiply by quantity');
  });
}
