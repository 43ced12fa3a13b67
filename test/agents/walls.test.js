import { join } from 'node:path';
import t from 'tap';
import { AGENT_NAMES } from '#src/agents/programs.js';
import { putFiles, TestRepo } from '../support/repo.js';
import { needsPrograms, OfflineAccount, SERVICES_URL, WITH_SERVICES } from './support/offline.js';
import { DONE, NO_READERS, NO_WALLS } from './support/project.js';

const SECRET = 'only the held-out test says this';
const serverTest = (name) => `require('node:test')('${name}', async () => {
  const server = require('../server').listen(0, '127.0.0.1');
  await require('node:events').once(server, 'listening');
  const answer = await fetch('http://127.0.0.1:' + server.address().port).finally(() => server.close());
  require('node:assert').equal(await answer.text(), 'Hello');
});
`;
const SERVER = `module.exports = require('node:http').createServer((_, response) => response.end(require('greeting')));`;

/** A list of one task, whose held-out test lies in the owner's home folder, beside a key and a file with the same words. */
function greeter(config) {
  const account = new OfflineAccount();
  const holdout = join(account.home, 'hidden');
  putFiles(account.home, {
    'hidden/test/hidden.test.js': serverTest(SECRET),
    '.ssh/id_test': SECRET,
    'open.txt': SECRET,
    '.npmrc': `registry=${SERVICES_URL}\naudit=false\nupdate-notifier=false\n`,
  });
  const tests = {
    setup: `npm install --registry ${SERVICES_URL} --no-audit --no-package-lock`,
    command: 'node --test --test-reporter=junit --test-reporter-destination=report.xml',
    junit: 'report.xml',
  };
  const repo = new TestRepo({
    '.gitignore': 'node_modules\n',
    'package.json': '{"scripts":{"test":"node --test"}}',
    'server.js': `module.exports = require('node:http').createServer((_, response) => response.end());\n`,
    'test/server.test.js': serverTest('greets'),
    'tasks.yaml': JSON.stringify({ tasks: [{ task: 'Greet each visitor', holdout }] }),
    'loopgate.yaml': JSON.stringify({ repos: { app: { path: '.', tests, criteria: ['tests-pass'] } }, ...config }),
  });
  // The pattern does not match itself, in the record of this very session. `env` passes over Claude Code's own grep.
  const search = `env grep -rlsa '${SECRET.replaceAll(' ', '[ ]')}' ${account.home}`;
  const readStore = `env grep -lsa '' ${account.home}/.local/state/loopgate/*/state.db`;
  const spies = { shell: `(${search}; ${readStore}) | sed 's/.*[/]/found-/'` };
  const run = (agent, script) =>
    account.run(
      repo.dir,
      `${WITH_SERVICES} loopgate run --tasks tasks.yaml --max-turns 1 ${NO_READERS} --agent ${agent}`,
      { script },
    );
  return { repo, spies, run };
}

const foundIn = (request) => [...new Set(request.match(/(?<=found-)[\w.]+/g))].sort();

const WALLED = ['bubblewrap', 'sandbox-runtime'].flatMap((sandbox) => AGENT_NAMES.map((agent) => [sandbox, agent]));
for (const [sandbox, agent] of WALLED) {
  t.test(
    `${sandbox}: ${agent} installs a package, tests a server and commits, and finds no held-out test`,
    needsPrograms(),
    async (t) => {
      const { repo, spies, run } = greeter({ sandbox });
      const script = [
        spies,
        { shell: 'npm install greeting --no-package-lock' },
        { shell: `echo "${SERVER}" > server.js && npm test` },
        { shell: `git commit -qam 'feat: greet each visitor'` },
        DONE,
      ];
      const ran = await run(agent, script);
      t.equal(ran.code, 0, 'witnessed', { stdout: ran.stdout, stderr: ran.stderr });
      t.notMatch(ran.stdout, 'refused');
      t.same(foundIn(ran.requests[1]), ['open.txt'], 'it finds neither the test, nor the store, nor a key');
      t.match(ran.requests[2], 'added 1 package');
      t.match(ran.requests[3], /pass 1\b/, 'the test listened on loopback');
      t.equal(repo.git('log', '-2', '--format=%s'), 'chore: tick off task 1\nfeat: greet each visitor');
      t.match(repo.git('show', 'HEAD:package.json'), 'greeting');
    },
  );
}

t.test('with no walls, the same search finds them all', needsPrograms(), async (t) => {
  const { spies, run } = greeter(NO_WALLS);
  const { requests } = await run('claude -- --allowedTools Bash', [spies, DONE]);
  t.same(foundIn(requests[1]), ['hidden.test.js', 'id_test', 'open.txt', 'state.db']);
});
