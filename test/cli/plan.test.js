// The plan that `run --tasks` prints, and --dry-run.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { listAgent } from '../loop/support.js';
import { tempDir } from '../support/repo.js';
import { GREEN, loopgate, project, service, TESTS } from './support.js';

const LIST = `## Task 1: Add tips
**Status:** pending
- [ ] a tenth

## Task 2: Add tax
- [x] a fifth

## Task 3: docs: Explain tips
**Status:** deferred
`;

t.test('--dry-run needs no agent or repository, and writes nothing', async (t) => {
  const [cwd, state] = [tempDir({ 'TASKS.md': LIST }), tempDir()];
  const dryRun = (...more) =>
    loopgate(cwd, ['run', '--tasks', 'TASKS.md', '--dry-run', ...more], { env: { XDG_STATE_HOME: state } });
  t.match(await dryRun('--agent', 'claude', '--report', 'night.md'), {
    code: 0,
    stdout:
      'Plan: 1 open task, 1 done, 1 left out.\n  1  behaviour  Add tips\n  3  left out   docs: Explain tips (deferred)\n',
  });
  t.strictSame(JSON.parse((await dryRun('--json')).stdout), {
    tasks: [
      { id: '1', title: 'Add tips', kind: 'behaviour', open: true },
      { id: '2', title: 'Add tax', kind: 'behaviour', open: false },
      { id: '3', title: 'docs: Explain tips', kind: 'docs', open: false },
    ],
  });
  t.same([readdirSync(cwd), readdirSync(state)], [['TASKS.md'], []]);
});

t.test('a refusal names the file', async (t) => {
  const cwd = tempDir({ 'TODO.md': '- [x] Add tips\n- Add tax\n' });
  t.match(await loopgate(cwd, ['run', '--tasks', 'TODO.md', '--dry-run']), { code: 2, stderr: /TODO\.md: Line 2/ });
  t.match(await loopgate(cwd, ['run', '--prompt', 'a', '--dry-run', '--', 'true']), {
    code: 2,
    stderr: /--dry-run applies only with --tasks/,
  });
});

t.test("Task Master's current tag is read from its state file", async (t) => {
  const tag = (title) => ({ tasks: [{ id: 1, title, status: 'pending' }] });
  const cwd = tempDir({
    '.taskmaster/tasks/tasks.json': JSON.stringify({ master: tag('Add tips'), v2: tag('Add tax') }),
    '.taskmaster/state.json': '{"currentTag": "v2"}',
  });
  const { stdout } = await loopgate(cwd, ['run', '--tasks', '.taskmaster/tasks/tasks.json', '--dry-run']);
  t.match(stdout, /1 +behaviour +Add tax\n +master\/1 +left out/);
});

t.test('a run prints the plan first, and ticks a heading task that lands', async (t) => {
  const list = LIST.slice(0, LIST.indexOf('## Task 3'));
  const repo = project({ ...GREEN, '.gitignore': 'report.xml\n', 'TASKS.md': list });
  const { env } = await service(t, repo, { repos: { app: { path: repo.dir, tests: TESTS } } });
  const { command } = listAgent({ 1: 'feature tip 3; commit tips' });
  const words = ['run', '--tasks', 'TASKS.md', '--criterion', 'red-green', '--', ...command];
  t.match(await loopgate(repo.dir, words, { env }), { code: 0, stdout: /^Plan: 1 open task, 1 done/ });
  t.equal(readFileSync(join(repo.dir, 'TASKS.md'), 'utf8'), list.replace('pending', 'done').replace('[ ]', '[x]'));
});
