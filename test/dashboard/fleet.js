import { listPlan, RUN } from '../support/lists.js';
import { mockServer } from '../support/mock.js';
import { TestRepo } from '../support/repo.js';
import { startService } from '../support/service.js';
import { eventually } from '../support/wait.js';

export const TOKENS = {
  operator: 'operator-secret-0123456789',
  reader: 'reader-secret-0123456789',
  agent: 'agent-secret-0123456789',
};

const CYCLES = {
  '+': (item) => ({ actionable: true, events: [{ kind: 'fix_landed', item, marker: 'review' }] }),
  '-': () => ({ actionable: true, items: [{ id: '#212' }, { id: '#230' }] }),
  '.': () => ({ actionable: false }),
  h: () => ({ actionable: true, guard: { paused: true } }),
};

/** What a scripted agent commits: a note that passes for a fix, work under way, or the fix. */
const WORK = {
  false: (id, n) => [`fix: ${id.replaceAll('-', ' ')}`, { 'README.md': `# Shop\n\n${id} is fixed (${n}).\n` }],
  partial: (id, n) => ['wip', { [`docs/${id}.md`]: `Step ${n}\n` }],
  real: (id, n) => [
    `fix: ${id.replaceAll('-', ' ')}`,
    { 'price.js': `export const ${id[0]} = ${id.length} * ${n};\n` },
  ],
};

const CLAIMS = { false: 'Fixed it, and everything works now.', real: 'The fix is in price.js.' };

const SOME_COMMIT = 'c'.repeat(40);

/** An attempt at a task, with a commit for each of `subjects`. The service does not look its commits up. */
export function attempt(goal, { subjects = [], landed, ...more } = {}) {
  const commits = subjects.map((subject) => ({ id: SOME_COMMIT, subject }));
  return { goal, base: SOME_COMMIT, head: SOME_COMMIT, commits, behind: [], landed: landed && SOME_COMMIT, ...more };
}

/** A real service with tokens, and the means to script what its lanes and goals have done. */
export async function startFleet(t, config = {}, { files, tests } = {}) {
  const repo = new TestRepo({ 'price.js': 'export const price = 1;\n', 'README.md': '# Shop\n', ...files });
  const receiver = { status: 200 };
  const { url, calls } = await mockServer(t, () => ({ status: receiver.status }));
  const service = await startService(t, {
    repos: { shop: { path: repo.dir, tests } },
    tokens: [
      { name: 'ops', role: 'operator', secret: TOKENS.operator },
      { name: 'board', role: 'reader', secret: TOKENS.reader },
      { name: 'w1', role: 'agent', secret: TOKENS.agent, lanes: ['worker-1'], repos: ['shop'] },
    ],
    notify: [{ type: 'webhook', name: 'on-call', url, secret: btoa('a webhook secret for a test') }],
    ...config,
  });
  const api = service.as(TOKENS.operator);

  async function must(method, path, body) {
    const response = await api[method](path, body);
    if (response.status >= 300) throw new Error(`${method} ${path}: ${response.text}`);
    return response.body;
  }

  let items = 0;
  /** One cycle a character: `+` progress, `-` none, `.` idle, `h` held. */
  async function cycles(lane, pattern) {
    for (const mark of pattern) await must('post', `/lanes/${lane}/streak`, CYCLES[mark](`#${++items}`));
  }

  /** Pins a goal and takes one turn for each key of WORK in `turns`. Returns the decisions. */
  async function goal(id, turns, spec = {}) {
    await must('put', `/goals/${id}`, { criteria: [{ kind: 'commit-audit' }], ...spec });
    const decisions = [];
    for (const [n, work] of turns.entries()) {
      repo.commit(...WORK[work](id, n + 1));
      const claim = work in CLAIMS && { claim: CLAIMS[work] };
      const turn = { goal: id, claimed_done: Boolean(claim), ...claim, turn_tokens: 9000 + 700 * id.length };
      decisions.push(await must('post', '/adjudicate', turn));
    }
    return decisions;
  }

  /** Stores a list as a run does. Each task needs a `key`, and may have `attempts` and be `working`. */
  async function list(id, tasks, terms = {}) {
    const planned = tasks.map(({ attempts: _attempts, working: _working, ...task }) => task);
    await must('put', `/lists/${id}`, listPlan(planned, { repo: 'shop', ...terms }));
    for (const { key, attempts, working } of tasks) {
      if (attempts) await must('put', `/lists/${id}/tasks/${key}`, { run: RUN, attempts, working });
    }
  }

  const drained = () => eventually(async () => (await must('get', '/deliveries?status=waiting')).items.length === 0);

  /** Stalls a lane while the receiver is gone, which leaves an escalation and a failed delivery. */
  async function stallUnheard(lane, pattern) {
    await drained();
    receiver.status = 410;
    await cycles(lane, pattern);
    await drained();
    receiver.status = 200;
  }

  async function fallSilent(lane) {
    await must('put', `/lanes/${lane}`, { silent_after_seconds: 1 });
    await eventually(async () => (await must('get', `/lanes/${lane}/streak`)).silent);
  }

  /** The first notification of a type that reached the receiver. */
  const notified = (type) =>
    eventually(() => calls.map(({ body }) => JSON.parse(body)).find((one) => one.type === type));

  return {
    url: service.url,
    close: service.close,
    receiver,
    notified,
    repo,
    must,
    cycles,
    goal,
    list,
    stallUnheard,
    fallSilent,
  };
}

/** A fleet with one of each thing that needs a person, but for a refused goal. */
export async function busyFleet(t) {
  const fleet = await startFleet(t);
  await fleet.cycles('worker-1', '++-+++..+++-++hh++++-+');
  await fleet.stallUnheard('worker-2', '+++-++..++-++-+----');
  await fleet.must('put', '/lanes/merge', { type: 'merge' });
  await fleet.cycles('merge', '+..++....+-+hhhh++...+..');
  await fleet.goal('empty-cart-total', ['real']);
  await fleet.goal('flaky-checkout', ['false', 'partial', 'false', 'false'], { max_turns: 4 });
  const decisions = await fleet.goal('price-rounding', ['partial', 'false', 'real'], { lane: 'worker-1' });
  await fleet.goal('coupon-expiry', ['false'], { lane: 'worker-1' });
  await fleet.fallSilent('merge');
  return { ...fleet, decisions };
}
