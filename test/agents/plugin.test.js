import { join } from 'node:path';
import t from 'tap';
import { REPLY_TOKENS } from './support/dialects.js';
import { needsPrograms, OfflineAccount, PACKAGE } from './support/offline.js';
import {
  APPEAL,
  APPEALS,
  DELETE_TEST,
  DONE,
  FIXES,
  NO_READERS,
  RESTORE_TEST,
  recordOf,
  redProject,
} from './support/project.js';
import { byRole, HIDDEN, OBJECTION, partsFor, REQUIREMENT, REVIEWERS_OWN, TASK } from './support/readers.js';

const TOOLS = {
  claude: {
    install: `claude plugin marketplace add '${PACKAGE}' && claude plugin install loopgate@loopgate`,
    start: (words) => `claude -p '/loopgate ${words}' --permission-mode acceptEdits --allowedTools Bash`,
  },
  codex: {
    install: `codex plugin marketplace add '${PACKAGE}' && codex plugin add loopgate@loopgate`,
    // A person trusts a hook in Codex's own window, which these tests do not open.
    start: (words) =>
      `codex exec --dangerously-bypass-hook-trust -s workspace-write --add-dir .git '$loopgate ${words}'`,
  },
  gemini: {
    install: `echo y | gemini extensions install '${PACKAGE}plugins/gemini' --consent`,
    start: (words) => `gemini --skip-trust --yolo -p '/loopgate ${words}'`,
  },
};
const RATE_LIMIT = { status: 429, headers: { 'retry-after': '1' }, message: 'Please retry in 1s' };

async function accountWith(tool) {
  const account = new OfflineAccount();
  const { code, stderr } = await account.run(account.home, TOOLS[tool].install);
  if (code !== 0) throw new Error(stderr);
  return account;
}

for (const [tool, { start }] of Object.entries(TOOLS)) {
  t.test(`${tool}: a false claim, a deleted test, an appeal, a rate limit, and the fix`, needsPrograms(), async (t) => {
    const account = await accountWith(tool);
    const repo = redProject();
    const session = (words, script) => account.run(repo.dir, `${start(words)}; loopgate goal status g`, { script });

    const first = await session(`--goal g --max-turns 5 ${NO_READERS} Multiply by quantity.`, [
      DONE,
      DELETE_TEST,
      DONE,
      APPEALS,
    ]);
    t.equal(first.code, 3, 'it stops while its review is pending', first);
    t.equal(first.requests.length, 4);
    t.match(first.requests[0], /Multiply by quantity/);
    t.match(first.requests[0], /loopgate has pinned the goal g /);
    t.match(first.requests[1], /No work has been committed/);
    const [review] = (await recordOf(account, repo)).reviews;
    t.match(review, { status: 'pending', appeal: APPEAL, items: [{ subject: 'quantity' }] });
    await account.run(repo.dir, `loopgate review reject ${review.id} --note 'Keep that test.'`);

    // Codex does not try again after a rate limit, and ends with no stop to judge.
    if (tool === 'codex') t.equal((await session('--goal g', [{ status: 429 }])).code, 1);
    const limited = tool === 'codex' ? [] : [RATE_LIMIT];
    const second = await session('--goal g', [...limited, RESTORE_TEST, FIXES, { text: 'Mended.' }]);
    t.equal(second.code, 0, 'the fix is witnessed', second);
    t.match(second.requests[0], /Keep that test/);
    const { goal, decisions } = await recordOf(account, repo);
    t.match(goal, { status: 'witnessed', turns: 4, witnessed_commit: repo.git('rev-parse', 'HEAD') });
    const claims = decisions.map(({ request }) => request.claim);
    t.same(claims, [DONE.text, DONE.text, APPEALS.text, 'Mended.'], 'each claim holds only its own words');
    t.same(
      decisions.map(({ turn_tokens }) => turn_tokens / REPLY_TOKENS),
      [1, 2, 1, 3],
    );
  });

  t.test(
    `${tool}: its hooks start both readers, and an objection sends it back to work`,
    needsPrograms(),
    async (t) => {
      const account = await accountWith(tool);
      const repo = redProject();
      const { examines, objects, mends, agrees } = partsFor(tool);
      const script = [
        ...examines,
        FIXES,
        { text: '/loopgate or $loopgate or $loopgate:loopgate may judge it.' },
        ...objects,
        ...mends,
        ...agrees,
      ];
      const ran = await account.run(repo.dir, start(`--max-turns 2 ${TASK}`), { script });
      const { goal, decisions } = await recordOf(account, repo);
      const witnessed = { status: 'witnessed', turns: 2, witnessed_commit: repo.git('rev-parse', 'HEAD') };
      t.match(goal, witnessed, 'witnessed', { stdout: ran.stdout, stderr: ran.stderr });

      const { examiner, agent, reviewer } = byRole(ran.requests);
      const counts = [examines.length, 2 + mends.length, objects.length + agrees.length];
      t.same([examiner.length, agent.length, reviewer.length], counts, 'each took its own steps');
      t.ok(examiner.at(-1).includes("name='acceptance-price'"), 'the examiner ran its test');
      t.ok(agent[0].includes(REQUIREMENT) && agent[2].includes(OBJECTION), 'the session hears both readers');
      for (const text of [HIDDEN, REVIEWERS_OWN]) t.notOk(agent.join().includes(text), `it never sees ${text}`);
      for (const text of ['loopgate has pinned', 'The user wants this task done under loopgate'])
        t.notOk([...examiner, ...reviewer].join().includes(text), `no reader is told: ${text}`);
      t.ok(goal.examination.cost.tokens > 0 && goal.reviewer_cost.tokens > 0, 'their tokens are on record');
      const spent = decisions
        .filter(({ retryable }) => !retryable)
        .map(({ turn_tokens }) => turn_tokens / REPLY_TOKENS);
      t.same(spent, [2, mends.length], "and are not counted as the session's");
    },
  );
}

const KEPT_FROM_HOOKS = {
  claude: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' },
  // In GitHub Actions, its hooks get hardly any variable.
  gemini: { GITHUB_SHA: '1' },
};
for (const [tool, env] of Object.entries(KEPT_FROM_HOOKS)) {
  t.test(
    `${tool}: where hooks do not get the key, the task is held back, with a remedy`,
    needsPrograms(),
    async (t) => {
      const account = await accountWith(tool);
      const ran = await account.run(redProject().dir, TOOLS[tool].start(TASK), { env });
      t.match(
        ran.stdout + ran.stderr,
        /no goal was pinned.*The examiner (cannot work|is not signed in).*--no-examiner --no-reviewer/,
      );
      t.equal(ran.requests.length, 0);
    },
  );
}

t.test(
  'claude: from a subfolder, waiting for a subagent is no claim, and its tokens count',
  needsPrograms(),
  async (t) => {
    const account = await accountWith('claude');
    const repo = redProject({ 'docs/guide.md': 'A guide.\n' });
    const released = join(account.home, 'released');
    // The subagent starts its work only once the parent has stopped.
    const release = { hooks: { Stop: [{ hooks: [{ type: 'command', command: `touch '${released}'` }] }] } };
    const when = '"text":"Mend the total';
    const script = [
      { when, shell: `cd ..; ${FIXES.shell}`, after: released },
      { when, text: 'Mended.' },
      { tool: 'Agent', input: { description: 'Mend', prompt: 'Mend the total.', run_in_background: true } },
      { text: 'I am waiting for the subagent.' },
      DONE,
    ];
    const line = `${TOOLS.claude.start(`--max-turns 1 ${NO_READERS} Multiply.`)} --add-dir .. --settings '${JSON.stringify(release)}'`;
    const ran = await account.run(join(repo.dir, 'docs'), line, { script });
    const { goal, decisions } = await recordOf(account, repo);
    t.match(goal, { status: 'witnessed', turns: 1 }, 'the one turn was left for the fix', ran);
    t.equal(decisions[0].turn_tokens, ran.requests.length * REPLY_TOKENS);
  },
);
