import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { createDosBackend } from '#src/witnesses/dos/index.js';
import { needs } from '../../support/needs.js';
import { hasEnded, standIn } from '../../support/program.js';
import { TestRepo } from '../../support/repo.js';
import { eventually } from '../../support/wait.js';
import { witnessInputOf } from '../../support/witness-input.js';

const repo = new TestRepo({ 'a.js': 'one();\n' });
const commit = repo.commit('feat: add two', { 'a.js': 'two();\n' });
const input = await witnessInputOf(t, repo);
const PASS = `echo '[{"verdict": "OK"}]'`;

async function run(script, { request, config, ...overrides } = {}) {
  const { command, dir } = standIn(`printf '%s\\n' "$@" >>"$HERE/argv"\n${script}`);
  const backend = createDosBackend({ type: 'dos', command, ...config });
  const result = await backend.look({ kind: 'commit-audit', ref: 'HEAD', ...request }, { ...input, ...overrides });
  const read = (name) => readFileSync(join(dir, name), 'utf8').trimEnd();
  return { result, read, argv: read('argv').split('\n') };
}

t.test("runs in the repository, with none of the service's environment", async (t) => {
  process.env.SERVICE_TOKEN = 'hush';
  const config = { args: ['-m', 'dos.cli'], env: { WANTED: 'yes' } };
  const { result, read, argv } = await run(`pwd >"$HERE/cwd"; env >"$HERE/env"; ${PASS}`, { config });
  t.equal(result.outcome, 'witnessed');
  t.strictSame(argv, ['-m', 'dos.cli', 'commit-audit', '--json', 'HEAD']);
  t.equal(read('cwd'), repo.dir);
  t.match(read('env'), 'WANTED=yes');
  t.notMatch(read('env'), 'hush');
});

t.test('a subject is one argument, and no shell reads it', async (t) => {
  const request = { kind: 'witness', source: 'ping', subject: 'a; $(touch ran) `touch ran` *' };
  t.equal((await run('echo {}', { request })).argv.at(-1), request.subject);
  t.notOk(existsSync(join(repo.dir, 'ran')));
});

t.test('audits the commits of the input', async (t) => {
  const refFor = async (ref, overrides) => (await run(PASS, { request: { ref }, ...overrides })).argv.at(-1);
  t.equal(await refFor('HEAD', { base: repo.base }), `${repo.base}..${commit}`);
  t.equal(await refFor('HEAD~1..HEAD', { rangeStart: repo.base }), 'HEAD~1..HEAD');
  t.equal(await refFor('HEAD', { commit: repo.base }), repo.base, 'a name that has moved on is not used');
});

t.test('audits again by id where the branch moved under it', async (t) => {
  repo.git('branch', 'work');
  const script = `if [ "$3" = work ]; then git branch -f work HEAD~1; ${PASS}; else echo []; fi`;
  const { result, argv } = await run(script, { request: { ref: 'work' } });
  t.equal(argv.at(-1), commit);
  t.equal(result.outcome, 'not_yet');
});

t.test('reads a verdict that comes with a non-zero exit', async (t) => {
  const { result } = await run(`echo '[{"sha": "c0ffee1", "verdict": "CLAIM_UNWITNESSED", "reason": "docs"}]'; exit 1`);
  t.has(result, { outcome: 'not_yet', findings: [{ subject: 'c0ffee1', detail: 'docs', blocking: true }] });
  t.match(result.remedy, /Commit the work/);
});

t.test('says why there was no verdict', async (t) => {
  await t.rejects(run('echo "cannot read HEAD" >&2; exit 2'), /empty answer. It exited with 2: cannot read HEAD/);
  await t.rejects(run('', { config: { command: 'python3 -m dos' } }), /could not start \(ENOENT\).*`args`/);
});

t.test('names what the installed dos lacks', async (t) => {
  const usage = `echo "dos: error: argument cmd: invalid choice: 'witness' (choose from 'init')" >&2; exit 2`;
  await t.rejects(run(usage, { request: { kind: 'witness', source: 'a', subject: 'b' } }), /no `witness` verb/);
  await t.rejects(run('echo "python3: No module named dos.__main__; " >&2; exit 1'), /\[-m, dos.cli\]/);
});

t.test('outcomes that the caller typed are not called recorded', async (t) => {
  const evidence = { baseline: 'fail', candidate: 'pass', rung: 'OS_RECORDED' };
  const answer = JSON.stringify({ verdict: 'DISCRIMINATES', witnesses: true, evidence });
  const { result } = await run(`echo '${answer}'`, { request: { kind: 'test-witness', ...evidence } });
  t.has(result, { outcome: 'witnessed', rung: 'caller-reported' });
});

t.test('a range of which dos would audit only a part is refused', async (t) => {
  const long = new TestRepo({ 'a.js': '' });
  const empty = 'commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\n';
  const stream = `${empty}from ${long.base}\n${empty.repeat(500)}`;
  execFileSync('git', ['fast-import', '--quiet'], { cwd: long.dir, input: stream });
  const there = await witnessInputOf(t, long);
  for (const start of ['base', 'rangeStart'])
    await t.rejects(run(PASS, { ...there, [start]: long.base }), /more than 500/);
  t.equal((await run(PASS, { ...there, base: long.git('rev-parse', 'HEAD~500') })).result.outcome, 'witnessed');
});

t.test('a child that dos leaves behind is ended', async (t) => {
  const { result, read } = await run(`sleep 600 & echo $! >"$HERE/pid"; ${PASS}`);
  t.equal(result.outcome, 'witnessed');
  await eventually(() => hasEnded(read('pid')));
});

t.test('so is one that left the process group', needs('Linux', process.platform === 'linux'), async (t) => {
  const leave = `setsid sh -c 'echo $$ >"$0/pid"; exec sleep 600' "$HERE" &`;
  const { result, read } = await run(`${leave} until [ -s "$HERE/pid" ]; do sleep 0.05; done; ${PASS}`);
  t.equal(result.outcome, 'witnessed');
  await eventually(() => hasEnded(read('pid')));
});

t.test('a program in the judged repository is never the one that runs', async (t) => {
  const planted = standIn(PASS);
  const judged = new TestRepo({ 'a.js': '' }, planted.dir);
  const { PATH } = process.env;
  t.teardown(() => Object.assign(process.env, { PATH }));
  process.env.PATH = `.:${PATH}`;
  const there = await witnessInputOf(t, judged);
  for (const command of ['./program', 'program']) {
    await t.rejects(
      createDosBackend({ command }).look({ kind: 'commit-audit', ref: 'HEAD' }, there),
      /could not start/,
    );
  }
});
