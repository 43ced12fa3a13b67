// What the docs show must keep working, so their examples are run here, or read by the code that would run them.
import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { Value } from '@sinclair/typebox/value';
import { Command } from 'commander';
import { parse as parseShell } from 'shell-quote';
import t from 'tap';
import { parse as parseYaml } from 'yaml';
import { Notification } from '#schemas/notification.js';
import { fillFromEnvironment } from '#src/config/environment.js';
import { resolveConfig } from '#src/config/resolve.js';
import { ConfigInput } from '#src/config/schema.js';
import * as library from '#src/index.js';
import { parseTaskList } from '#src/loop/tasks/parse.js';
import { listPlan } from '../support/lists.js';
import { needs } from '../support/needs.js';
import { startReceiver } from '../support/receiver.js';
import { gitEnv, tempDir } from '../support/repo.js';
import { BIN, startService } from '../support/service.js';
import { eventually } from '../support/wait.js';
import { cloneOf, FIX, project, RED, scriptedAgent, service, TESTS } from './support.js';

const ROOT = new URL('../../', import.meta.url);
const PAGES = [
  'README.md',
  ...readdirSync(new URL('docs', ROOT)).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const BLOCKS = PAGES.flatMap((page) =>
  [...readFileSync(new URL(page, ROOT), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, text]) => ({
    page,
    language,
    text,
  })),
);
const proseOf = (url) => readFileSync(url, 'utf8').replace(/^```.*?^```/gms, '');
const blocksIn = (wanted) => BLOCKS.filter(({ language }) => language === wanted);
const example = (wanted, language) => blocksIn(language).find(({ page }) => page === wanted).text;
const spansIn = (page) => [...proseOf(new URL(page, ROOT)).matchAll(/`([^`]+)`/g)].map(([, span]) => span);
const namesInTables = (page) =>
  [...proseOf(new URL(page, ROOT)).matchAll(/^\| (`[^|]+)/gm)].flatMap(
    ([, cell]) => cell.match(/(?<=`)[\w.]+(?=[`(])/g) ?? [],
  );
const withLoopgate = (source) => source.replace("'loopgate'", `'${import.meta.resolve('#src/index.js')}'`);
const withCurl = needs('curl with jq', spawnSync('sh', ['-c', 'command -v curl && command -v jq']).status === 0);

async function loopsUntilWitnessed(t, program, args) {
  const repo = project();
  const { env } = await service(t, repo);
  const agent = scriptedAgent('env > "$OUT/env"', FIX);
  const bin = tempDir({ 'my-agent': `#!/bin/sh\nexec sh '${agent.command.at(-1)}'\n` });
  chmodSync(join(bin, 'my-agent'), 0o755);
  const PATH = bin + delimiter + process.env.PATH;
  const { stdout } = await promisify(execFile)(program, args, { cwd: repo.dir, env: { ...gitEnv, ...env, PATH } });
  t.match(stdout, /^NOT_YET .*\nWITNESSED .*\n$/);
  t.match(agent.input(2), /quantity/);
  t.notMatch(agent.read('env'), env.LOOPGATE_TOKEN);
}

t.test('the loop in TypeScript works as printed', (t) => {
  const source = withLoopgate(example('docs/client.md', 'ts'));
  return loopsUntilWitnessed(t, process.execPath, ['--input-type=module', '--eval', source]);
});

t.test('the loop in curl works as printed', withCurl, (t) =>
  loopsUntilWitnessed(t, 'sh', ['-c', example('docs/client.md', 'sh')]),
);

t.test("the library's loop works as printed, and the exports that it lists are there", async (t) => {
  const repo = project({ ...RED, 'TASKS.md': '- [ ] Multiply by quantity\n', 'agent.sh': `#!/bin/sh\n${FIX}\n` });
  chmodSync(join(repo.dir, 'agent.sh'), 0o755);
  repo.git('commit', '-qam', 'chore: let the agent run');
  const repos = { app: { path: repo.dir, tests: TESTS, criteria: ['tests-pass'] } };
  const { env } = await service(t, repo, { repos });
  const source = `const { LOOPGATE_URL: url, LOOPGATE_TOKEN: token } = process.env;
    ${withLoopgate(example('docs/library.md', 'js'))}
    console.log(outcome, tasks[0].status);`;
  const how = { cwd: repo.dir, env: { ...gitEnv, ...env, PATH: process.env.PATH, XDG_STATE_HOME: tempDir() } };
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', source], how);
  t.match(stdout, /task_started.*witnessed witnessed\n$/s);

  const dosReaders = spansIn('docs/witnesses.md').flatMap((span) => span.match(/^readDos\w+/) ?? []);
  const listed = ['runGoal', ...namesInTables('docs/library.md'), ...dosReaders];
  t.same(
    listed.filter((name) => !(name in library)),
    [],
  );
});

t.test('the service takes every request that the docs show', withCurl, async (t) => {
  const repo = project();
  for (const step of [1, 2, 3]) repo.commit(`feat: add step ${step}`, { [`step${step}.sh`]: 'true\n' });
  const clone = cloneOf(repo);
  clone.commit('feat: add unpushed work', { 'unpushed.sh': 'true\n' });
  const receiver = await startReceiver(t, { status: () => 410 });
  const repos = { app: { path: repo.dir, tests: TESTS } };
  const data_dir = tempDir();
  const api = await startService(t, { sandbox: 'none', data_dir, repos, notify: [receiver.config] });
  await api.put('/goals/tax', { criteria: [{}] });
  await api.put('/lists/TASKS-x7Kp2a', listPlan([{ key: 'tips' }]));
  await api.post('/give-ups', { goal: 'tax', reason: 'agent_unusable' });
  const delivery = await eventually(async () => (await api.get('/deliveries?status=failed')).body.items[0]);
  const decision = (await api.post('/adjudicate', { claimed_done: true })).body;

  const strictCurl = 'curl() { command curl -sS --fail-with-body --noproxy "*" "$@"; }';
  const config = join(tempDir({ 'loopgate.yaml': JSON.stringify({ data_dir }) }), 'loopgate.yaml');
  const ownLoopgate = `loopgate() { '${process.execPath}' '${BIN}' "$@" --config '${config}'; }`;
  const scripts = blocksIn('sh').filter(({ text }) => /^curl .*localhost:8787/m.test(text) && !/^docker /m.test(text));
  t.ok(scripts.length >= 10, 'the examples were found');
  for (const { page, text } of scripts) {
    const script = text
      .replaceAll('localhost:8787', api.url)
      .replaceAll('/decisions/ID', `/decisions/${decision.id}`)
      .replaceAll('/deliveries/ID', `/deliveries/${delivery.id}`);
    const how = { cwd: clone.dir, env: { ...gitEnv, PATH: process.env.PATH } };
    const { code, stdout } = await promisify(execFile)(
      'sh',
      ['-ec', `${strictCurl}\n${ownLoopgate}\n${script}`],
      how,
    ).catch((e) => e);
    t.ok(!code && !stdout.includes('"REFUSED"'), `${page}: ${text.split('\n')[0]}`, { stdout });
  }
  t.match(await api.post('/bench', example('docs/bench.md', 'json').replaceAll('\n', '')), { status: 200 });
  t.same([...Value.Errors(Notification, JSON.parse(example('docs/notifications.md', 'json')))], []);

  const { paths } = (await api.get('/openapi.json')).body;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => new RegExp(`^${method.toUpperCase()} ${path.replace(/\{\w+\}/g, '[^/]+')}$`)),
  );
  const named = PAGES.flatMap(spansIn).flatMap((span) => span.match(/^(?:GET|POST|PUT|DELETE) \/[^?\s]*/) ?? []);
  t.same(
    named.filter((request) => !routes.some((route) => route.test(request))),
    [],
    'each route that is named exists',
  );
  const { text: metrics } = await api.get('/metrics');
  for (const name of new Set(example('docs/operations.md', 'yaml').match(/loopgate_\w+/g))) t.match(metrics, name);
});

/** A page may show just a repo's part of the configuration, or one witness. */
function wholeConfig(part) {
  if (Object.keys(part).every((key) => key in ConfigInput.properties)) return part;
  if (Object.values(part).every(({ type }) => type)) return { witnesses: part };
  return { repos: { app: { path: '.', ...part, tests: { ...TESTS, ...part.tests } } } };
}

t.test('every configuration and task list in the docs is valid', async (t) => {
  const environment = new Proxy({}, { get: (_, name) => `https://example.com/${name}-0123456789` });
  for (const { page, text } of blocksIn('yaml')) {
    const part = parseYaml(text);
    // A list is another program's: a workflow's steps, or alerting rules.
    if (Array.isArray(part)) continue;
    const read = part.tasks
      ? () => parseTaskList('tasks.yaml', text)
      : () => resolveConfig(fillFromEnvironment(wholeConfig(part), environment).filled, '.');
    t.doesNotThrow(read, `${page}: ${text.split('\n')[0]}`);
  }
  for (const { page, text } of blocksIn('markdown')) t.ok(parseTaskList('TASKS.md', text).tasks.length > 1, page);
  const schema = JSON.stringify(ConfigInput);
  const keys = namesInTables('docs/configuration.md').flatMap((name) => name.match(/[a-z_]+/g) ?? []);
  t.same(
    keys.filter((key) => !schema.includes(`"${key}"`)),
    [],
    'each key in a table exists',
  );
});

/** The words after each `loopgate` that starts a command in a line of shell. */
function commandsIn(line) {
  const commands = [[]];
  for (const word of parseShell(line, () => 'x')) {
    if (typeof word === 'string') commands.at(-1).push(word);
    else commands.push([]);
  }
  return commands.flatMap(([program, ...words]) => (program === 'loopgate' && words.length > 0 ? [words] : []));
}

t.test('the command line takes every command that the docs show', async (t) => {
  const lines = [
    // The page on criteria shows the options alone.
    ...blocksIn('sh').flatMap(({ text }) => text.replace(/^--c/gm, 'loopgate check $&').split('\n')),
    ...PAGES.flatMap(spansIn).filter((span) => / --(?!help)\w/.test(span)),
  ];
  const commands = [...new Set(lines)].filter((line) => line.includes('loopgate ')).flatMap(commandsIn);
  t.ok(commands.length >= 30, 'the examples were found');

  // The real program reads each one, and stops where it would start the work.
  t.chdir(tempDir());
  const { action } = Command.prototype;
  const { argv } = process;
  let reached;
  Command.prototype.action = function () {
    return action.call(this, () => (reached = true));
  };
  t.teardown(() => {
    Command.prototype.action = action;
    Object.assign(process, { argv, exitCode: undefined });
  });
  for (const stream of [process.stdout, process.stderr]) stream.setMaxListeners(0);
  for (const [at, words] of commands.entries()) {
    reached = false;
    process.argv = ['node', 'loopgate', ...words];
    await import(`${import.meta.resolve('#src/cli/main.js')}?${at}`);
    if (!t.ok(reached, `loopgate ${words.join(' ')}`)) break;
  }
});

const anchorOf = ([, heading]) =>
  `#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')}`;

function resolves(link) {
  if (!existsSync(link)) return false;
  return !link.hash || [...proseOf(link).matchAll(/^#+ (.*)/gm)].map(anchorOf).includes(link.hash);
}

t.test('every link between the docs leads to its file and heading', async (t) => {
  for (const path of ['CHANGELOG.md', ...PAGES]) {
    const url = new URL(path, ROOT);
    const links = [...proseOf(url).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
    t.same(
      links.filter((link) => !resolves(new URL(link, url))),
      [],
      path,
    );
  }
});
