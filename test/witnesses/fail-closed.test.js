import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import t from 'tap';
import { openExecutor } from '#src/lab/executor.js';
import { createCitationBackend } from '#src/witnesses/citation/index.js';
import { createCommandBackend } from '#src/witnesses/command/index.js';
import { createDosBackend } from '#src/witnesses/dos/index.js';
import { createGithubChecksBackend } from '#src/witnesses/github-checks/index.js';
import { createHttpBackend } from '#src/witnesses/http.js';
import { freePort, mockServer } from '../support/mock.js';
import { hasEnded, standIn } from '../support/program.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { eventually } from '../support/wait.js';
import { witnessInputOf } from '../support/witness-input.js';

const SECRET = 'secret-0123456789';
const input = await witnessInputOf(t, new TestRepo({ 'a.js': 'one();\n' }));
const executor = await openExecutor({ dataDir: tempDir(), sandbox: 'none', hidden: [], log: pino({ enabled: false }) });
t.teardown(() => executor.close());

// Each fault is made from an answer that would pass, so a backend that reads it leniently is caught.
const FAULTS = {
  'is down': () => ({ down: true }),
  'never answers': () => ({ text: '', hangs: true }),
  'never finishes its answer': ({ pass }) => ({ text: pass, hangs: true }),
  'dies part-way': ({ pass }) => ({ text: pass, dies: true }),
  'fails after a good answer': ({ pass }) => ({ text: pass, status: 500 }),
  'turns the call away, repeating the secret': () => ({ text: `{"message": "bad token ${SECRET}"}`, status: 401 }),
  'answers nothing': () => ({ text: '' }),
  'cuts its answer short': ({ pass }) => ({ text: pass.slice(0, -1) }),
  'answers too much': ({ pass }) => ({ text: pass + ' '.repeat(17 * 1024 * 1024) }),
  'answers with a page': () => ({ text: `<html>Sign in, ${SECRET}</html>` }),
  'answers null': () => ({ text: 'null' }),
  'answers true': () => ({ text: 'true' }),
  'answers with an unknown word': ({ pass, word }) => ({ text: pass.replace(...word) }),
};

const overHttp = (create) => async (t, behaviour, timeout_seconds) => {
  let open = 0;
  const server = await mockServer(t, (_call, response) => {
    const { text, status = 200, hangs, dies } = behaviour;
    if (!hangs && !dies) return { status, body: text };
    open++;
    response.on('close', () => open--);
    if (text) response.write(text, () => dies && response.destroy());
  });
  const url = behaviour.down ? `http://127.0.0.1:${await freePort()}` : server.url;
  return {
    ...create(url, timeout_seconds),
    breakDown: () => Object.assign(behaviour, { status: 503 }),
    started: () => open > 0,
    ended: () => open === 0,
  };
};

const asProgram = (create) => (_t, behaviour, timeout_seconds) => {
  const { text = '', status, hangs, dies, down } = behaviour;
  const ending = hangs
    ? 'sleep 600 & echo $! >"$HERE/new"; mv "$HERE/new" "$HERE/pid"; wait'
    : `exit ${status ? 2 : 0}`;
  const { command, dir } = standIn(`cat "$HERE/out"; echo "$KEY" >&2; ${dies ? 'kill -9 $$' : ending}`, { out: text });
  const started = () => existsSync(join(dir, 'pid'));
  const ended = () => !started() || hasEnded(Number(readFileSync(join(dir, 'pid'), 'utf8')));
  return {
    ...create(down ? `${command}-gone` : command, timeout_seconds),
    breakDown: () => writeFileSync(command, 'exit 2'),
    started,
    ended,
  };
};

const ask = (backend, request) => ({
  look: (signal = input.signal) => backend.look({ ref: 'HEAD', ...request }, { ...input, signal }),
});
const cite = (config, subject) => ask(createCitationBackend(config), { kind: 'citation-resolve', subject });
const settle = ({ look }) =>
  look().catch((error) => ({ outcome: 'refused', detail: error.message, retryable: error.retryable }));
const WITNESS = { kind: 'witness', source: 'outside', subject: 'all' };

const BACKENDS = {
  http: {
    pass: '{"outcome": "witnessed"}',
    word: ['witnessed', 'probably'],
    start: overHttp((url, timeout_seconds) =>
      ask(createHttpBackend({ url: `${url}/${SECRET}`, headers: { 'X-Key': SECRET }, timeout_seconds }), WITNESS),
    ),
  },
  'github-checks': {
    pass: JSON.stringify({
      total_count: 1,
      check_runs: [
        {
          id: 1,
          name: 'test',
          status: 'completed',
          conclusion: 'success',
          check_suite: { id: 1 },
          app: { slug: 'github-actions' },
        },
      ],
      statuses: [{ context: 'lint', state: 'success' }],
      check_suites: [{ id: 1, status: 'completed', conclusion: 'success' }],
      workflow_runs: [{ id: 1, workflow_id: 1 }],
    }),
    word: ['success', 'probably'],
    start: overHttp((api_url, timeout_seconds) =>
      ask(createGithubChecksBackend({ repository: 'acme/app', token: SECRET, api_url, timeout_seconds }), WITNESS),
    ),
  },
  CourtListener: {
    pass: '[{"citation": "410 U.S. 113", "status": 200, "clusters": [{"case_name": "Roe v. Wade"}]}]',
    word: ['200', '202'],
    start: overHttp((api_url, timeout_seconds) =>
      cite({ courtlistener: { token: SECRET, api_url }, timeout_seconds }, 'Roe v. Wade, 410 U.S. 113'),
    ),
  },
  'a cited page': {
    pass: 'the very words',
    word: ['very', 'other'],
    // Any text is a page, so a wrong one is "it is not so".
    mayBeNotYet: true,
    start: overHttp((url, timeout_seconds) =>
      cite({ hosts: ['127.0.0.1'], timeout_seconds }, `${url}/?key=${SECRET} "the very words"`),
    ),
  },
  command: {
    pass: 'built',
    // Its exit code is its answer, so what it prints cannot spoil that. A hang or a crash is the judged code's.
    faults: ['is down', 'never answers', 'never finishes its answer', 'dies part-way', 'fails after a good answer'],
    mayBeNotYet: true,
    start: asProgram((command, timeout_seconds) =>
      ask(createCommandBackend({ command, timeout_seconds }, executor), WITNESS),
    ),
  },
  dos: {
    pass: '{"verdict": "BELIEVED"}',
    word: ['BELIEVED', 'PROBABLY'],
    start: asProgram((command, timeout_seconds) =>
      ask(createDosBackend({ command, env: { KEY: SECRET }, timeout_seconds }), WITNESS),
    ),
  },
};

for (const [name, backend] of Object.entries(BACKENDS)) {
  await t.test(name, async (t) => {
    await t.test('passes a good answer, and does not keep it', async (t) => {
      const outside = await backend.start(t, { text: backend.pass });
      t.equal((await outside.look()).outcome, 'witnessed');
      outside.breakDown();
      t.not((await settle(outside)).outcome, 'witnessed');
    });

    for (const fault of backend.faults ?? Object.keys(FAULTS)) {
      await t.test(fault, async (t) => {
        const behaviour = FAULTS[fault](backend);
        const outside = await backend.start(t, behaviour, behaviour.hangs ? 0.2 : undefined);
        const result = await settle(outside);
        t.not(result.outcome, 'witnessed');
        if (!backend.mayBeNotYet) t.not(result.outcome, 'not_yet', "a fault is not put down to the agent's work");
        t.notMatch(JSON.stringify(result), SECRET);
        if (behaviour.hangs) t.match(result.detail, /0\.2 s/);
        if (behaviour.hangs && name !== 'command') t.ok(result.retryable, 'a timeout may pass');
        await eventually(outside.ended);
      });
    }

    await t.test('a caller that hangs up ends the call and what it started', async (t) => {
      const outside = await backend.start(t, { text: '', hangs: true }, 600);
      const caller = new AbortController();
      const looking = outside.look(caller.signal);
      await eventually(outside.started);
      caller.abort(new Error('hung up'));
      await t.rejects(looking, { message: 'hung up' });
      await eventually(outside.ended);
      await t.rejects(outside.look(caller.signal), { message: 'hung up' }, 'and starts no other');
    });
  });
}
