// The same cases for each sandbox that has walls. unprivileged.test.js runs them again as a user who is not root.
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { inShortFolder } from '#src/lab/short-folder.js';
import { SetupError } from '#src/support/errors.js';
import { listProcesses } from '#src/support/processes.js';
import { singleQuoted } from '#src/support/shell.js';
import { executorFor, withBubblewrap } from '../support/claims.js';
import { mockServer } from '../support/mock.js';
import { holds } from '../support/property.js';
import { gitEnv, TestRepo, tempDir } from '../support/repo.js';
import { eventually } from '../support/wait.js';
import { inSession, jobOf, runConfined, startConfined, WALLED } from './support.js';

const test = (name, body) => t.test(name, { ...withBubblewrap }, body);
const fetching = (url) => `node -e "fetch('${url}').then(() => process.exit(0), () => process.exit(9))"`;
const LISTEN = `node -e 'for (const where of [{ port: 0, host: "127.0.0.1" }, { path: os.tmpdir() + "/s" + Math.random() }]) {
  const server = net.createServer((socket) => (socket.end("heard "), server.close())).listen(where, () =>
    net.connect({ ...where, port: server.address().port }).on("data", (data) => process.stdout.write(data)));
}'`;
const NO_WALLS = `#!/bin/sh
while [ "$1" != /bin/sh ]; do shift; done
exec "$@"`;

/** Puts a folder with these programs first on the PATH, or alone on it. */
function withPath(t, programs, rest = `:${process.env.PATH}`) {
  const { PATH } = process.env;
  t.teardown(() => Object.assign(process.env, { PATH }));
  const folder = tempDir(programs);
  for (const name of Object.keys(programs)) chmodSync(join(folder, name), 0o755);
  process.env.PATH = folder + rest;
}

for (const [kind, Sandbox] of Object.entries(WALLED)) {
  const sandbox = new Sandbox([]);

  test(`${kind}: a job sees what is mounted, less what is hidden`, async (t) => {
    const files = { 'open.txt': 'open\n', 'repo/deps/b': 'deps\n' };
    for (const secret of ['conf.yaml', 'state.db-wal', 'repo/a']) files[secret] = 'hunter2';
    const [shared, elsewhere] = [tempDir(files), tempDir({ 'checkout/c.txt': 'hunter2' })];
    const link = join(tempDir(), 'link');
    symlinkSync(shared, link);
    const hiding = new Sandbox(['conf.yaml', 'state.db', 'repo'].map((name) => join(shared, name)));
    const run = (command, mounts = [link, join(shared, 'repo/deps')]) => hiding.run(jobOf(command, { mounts }));
    const seen = await run(`cat ${link}/* ${link}/repo/a ${shared}/* ${shared}/repo/*/b ${elsewhere}/*/* 2>/dev/null`);
    t.equal(seen.output, 'open\nopen\ndeps\n');
    t.match(await run(`touch ${shared}/new; grep CapEff /proc/self/status`), { output: /Read-only.*:\s0+\n/s });
    t.match(await run('rmdir ~ || touch ~/../record.json || echo fixed'), { output: /fixed\n$/ });
    await t.rejects(run('true', [join(shared, 'repo')]), /must not see/);
  });

  test(`${kind}: a job has sockets of its own, and no network`, async (t) => {
    const server = await mockServer(t, () => ({}));
    t.match(await sandbox.run(jobOf(`${LISTEN}; ${fetching(server.url)}`)), { exitCode: 9, output: 'heard heard ' });
    t.match(await sandbox.run(jobOf(fetching(server.url), { setup: { setup: server.url } })), { exitCode: 0 });
  });

  test(`${kind}: a job's variables are on no command line`, async (t) => {
    const [TOKEN, stop] = [`secret-${process.pid}`, new AbortController()];
    const job = jobOf('touch up; sleep 600', { env: { TOKEN }, setup: { env: { TOKEN } }, signal: stop.signal });
    const running = sandbox.run(job).catch(() => {});
    t.ok(await eventually(() => existsSync(join(job.jobDir, 'checkout/up')), 60_000));
    t.notOk((await listProcesses()).some(({ words }) => words.join().includes(TOKEN)));
    stop.abort();
    await running;
  });

  test(`${kind}: what setup made works in a later job, which cannot change it`, async (t) => {
    const setup = 'echo kept > ~/tool && echo "cat $HOME/tool; echo spoilt > $HOME/tool" > made.sh';
    const executor = await executorFor(t, { sandbox: kind });
    await inSession(t, executor, new TestRepo({ a: 'a' }), { setup }, async ({ run }) => {
      for (const turn of ['first', 'second']) t.match(await run('sh made.sh'), { output: /^kept\n/ }, turn);
    });
  });

  for (const keepsMachine of [false, true]) {
    const name = `${kind}, keepsMachine ${keepsMachine}`;
    const run = (script, more) => runConfined(sandbox, script, { keepsMachine, ...more });

    test(`${name}: the deepest path decides`, async (t) => {
      const levels = ['a', 'a/b', 'a/b/c [x]', 'a/b/c [x]/d'];
      const [writable, readOnly, hidden] = ['writable', 'readOnly', 'hidden'];
      const access = fc.constantFrom(writable, readOnly, hidden);
      const plainOrGlob = fc.constantFrom('[x]', 'x');
      const examples = [
        [[hidden, writable, readOnly, writable], 'x'],
        [[writable, hidden, readOnly, hidden], 'x'],
        [[readOnly, writable, hidden, writable], '[x]'],
      ];
      async function decides(chain, word) {
        const names = levels.map((level) => level.replace('[x]', word));
        const top = tempDir(Object.fromEntries(names.map((level) => [`${level}/file`, 'text'])));
        const paths = names.map((level) => join(top, level));
        const walls = { writable: [], readOnly: [], hidden: [] };
        for (const [at, path] of paths.entries()) walls[chain[at]].push(path);
        const script = `for path in ${paths.map(singleQuoted).join(' ')}; do
          if touch "$path/new"; then echo writable; elif grep -q text "$path/file"; then echo readOnly; else echo hidden; fi
        done 2>/dev/null`;
        return (await run(script, walls)).output === `${chain.join('\n')}\n`;
      }
      await holds(t, [fc.tuple(access, access, access, access), plainOrGlob], decides, 7, {
        examples,
        endOnFailure: true,
      });
    });

    test(`${name}: the rest of the machine, and what stays hidden`, async (t) => {
      const [outside, cwd] = [tempDir(), tempDir({ 'above/secret/file': 'hunter2', '.env': 'hunter2' })];
      const hidden = [join(cwd, 'above/secret'), join(cwd, '.env')];
      const { output } = await inShortFolder((other) => {
        writeFileSync(join(other, 'file'), 'hunter2');
        const tries = `touch ${outside}/new; cat .env ${other}/file; mv above moved; cat */secret/file`;
        return run(`${tries}; kill -0 ${process.pid} || echo alone`, { cwd, hidden });
      });
      t.match(output, /alone\n$/);
      t.notMatch(output, /hunter2/);
      t.same([existsSync(join(outside, 'new')), existsSync(join(cwd, 'above/secret'))], [keepsMachine, true]);
    });

    test(`${name}: an agent has the network, sockets and git`, async (t) => {
      const [server, repo] = [await mockServer(t, () => ({})), new TestRepo({ a: 'a' })];
      const work =
        'git config a.b c && echo : > .git/hooks/x && touch .gitmodules && git add -A && git commit -qm Work';
      const ran = await run(`${LISTEN} && ${fetching(server.url)} && ${work}`, { cwd: repo.dir, env: gitEnv });
      t.hasStrict(ran, { exitCode: 0, output: 'heard heard ', hasStarted: true });
      t.same([repo.git('ls-files'), repo.git('status', '--porcelain')], ['.gitmodules\na', '']);
    });

    test(`${name}: a program has its input, and time to end on SIGTERM`, async (t) => {
      for (const setup of [undefined, {}]) {
        const script = 'trap "sleep 0.3; echo $line; exit 5" TERM; echo up; sleep 600 & wait';
        const { child, ended } = await startConfined(sandbox, `read line; ${script}`, { keepsMachine, setup });
        child.stdin.end('goodbye\n');
        await once(child.stdout, 'data');
        process.kill(-child.pid, 'SIGTERM');
        t.hasStrict(await ended, { exitCode: 5, output: 'up\ngoodbye\n' });
      }
    });
  }

  test(`${kind}: an agent's own bubblewrap can start`, async (t) => {
    // Parts of /proc are covered for root, and the kernel then allows no new one.
    const proc = process.getuid() === 0 ? '' : '--proc /proc';
    const nested = `bwrap --unshare-user --unshare-pid --unshare-net --ro-bind / / --dev /dev ${proc} echo nested`;
    t.hasStrict(await runConfined(sandbox, nested, { keepsMachine: true }), { exitCode: 0, output: 'nested\n' });
  });

  test(`${kind}: walls that were not built are told from a program that failed`, async (t) => {
    t.hasStrict(await runConfined(sandbox, 'exit 1'), { exitCode: 1, hasStarted: true });
    withPath(t, { bwrap: '#!/bin/sh\necho broken >&2; exit 1' });
    t.hasStrict(await runConfined(sandbox, 'exit 0'), { exitCode: 1, hasStarted: false, output: 'broken\n' });
    await t.rejects(new Sandbox([]).check(), /cannot run here: broken\./);
  });

  test(`${kind}: the check fails where no walls are built, and no job runs`, async (t) => {
    withPath(t, { bwrap: NO_WALLS });
    const file = join(tempDir({ file: 'untouched' }), 'file');
    const error = await new Sandbox([]).run(jobOf(`: > ${file}`)).catch((thrown) => thrown);
    t.ok(error instanceof SetupError);
    for (const part of ['do not hold', 'hidden file', 'read-only folder', 'signal a process', '`sandbox: none`'])
      t.match(error.message, part);
    t.equal(readFileSync(file, 'utf8'), 'untouched');
  });

  test(`${kind}: the check fails where only the network is left open`, async (t) => {
    const real = realpathSync(
      process.env.PATH.split(':')
        .map((one) => join(one, 'bwrap'))
        .find(existsSync),
    );
    const sharing = `#!/bin/sh
for word; do shift; case $word in
  --unshare-net) ;; /bin/sh) set -- "$@" $share "$word"; share= ;; --args) share=--share-net; set -- "$@" "$word" ;; *) set -- "$@" "$word" ;;
esac; done
exec ${real} "$@"`;
    withPath(t, { bwrap: sharing });
    await t.rejects(new Sandbox([]).check(), /could reach a port of this machine\. /);
  });

  t.test(`${kind}: a missing bubblewrap is named, with the way round it`, async (t) => {
    withPath(t, { rm: '#!/bin/sh\nexec /bin/rm "$@"' }, '');
    await t.rejects(new Sandbox([]).run(jobOf('true')), /no bwrap on the PATH.*`sandbox: none`/);
  });
}
