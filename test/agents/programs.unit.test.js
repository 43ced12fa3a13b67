import t from 'tap';
import { allowedCommands } from '#src/agents/allowed-commands.js';
import { agentCommand } from '#src/agents/programs.js';
import { commandsIn } from '#src/agents/readers/reader.js';

const commandOf = (agent, words, env = {}) =>
  agentCommand({ agent, words, gitDirs: ['/r/.git', '/r/.git'], commands: ['npm test'] }, env);
const lineOf = (agent, ...words) => commandOf(agent, words).command.join(' ');

t.test('the tests may be run, and no rule allows just anything', async (t) => {
  for (const [command, allowed] of [
    ['NODE_OPTIONS="--test-reporter=junit" npm test -- --ci', ['npm test', 'npm run test', 'node --test']],
    ['node --test --test-reporter=junit test/*.js', ['node --test', 'npm test', 'npm run test']],
    ['python3 -m pytest --junitxml=r.xml', ['python3 -m pytest', 'pytest', 'python -m pytest']],
    ['cd app && make check > out.txt; rm -f lock', ['make check']],
    ['cargo nextest run --profile ci', ['cargo nextest run', 'cargo test']],
    ['sh run-tests.sh', ['sh run-tests.sh']],
    ['make check 2>&1', ['make check']],
    ['(make lint) &&\nif [ -d app ]; then make check; fi', ['make lint', 'make check']],
    ['export CI=1; ./check $(git ls-files)', ['./check']],
    [`sh -c 'a b'`, []],
    ['bash "$SCRIPT"', []],
    ['timeout 60 sh -c "$SCRIPT"', []],
    ['timeout --foreground 60 ./check', ['timeout --foreground 60 ./check']],
    ['eval "$CHECK"', []],
    ['poetry run "$CHECK"', []],
    ['yarn lint --quiet', ['yarn lint', 'yarn test']],
    ['', []],
  ]) {
    t.same(
      (await allowedCommands([command])).filter((one) => !one.startsWith('git ')),
      allowed,
      command,
    );
  }
  t.notOk((await allowedCommands([])).some((one) => /^git( push| config| reset)?$/.test(one)));
});

t.test('a refused line is split as a shell would', async (t) => {
  t.same(await commandsIn(['sed -i "s/a;/b;/" a.js && git commit -am x', 'echo ${', 'node -e 1']), [
    'sed',
    'git commit',
    'node',
  ]);
  t.same(await commandsIn(["cat > a.js <<'EOF'\nrm x\nEOF\ngit add a.js"]), ['cat', 'git add']);
});

t.test("the user's words come last, and take the place of a preset's flag", async (t) => {
  t.match(lineOf('claude', '--model', 'opus'), /^claude -p .*Bash\(npm test \*\).*acceptEdits.* --model opus$/);
  t.notMatch(lineOf('claude', '--permission-mode=auto'), 'acceptEdits');
  t.equal(lineOf('codex').match(/--add-dir \/r\/.git/g).length, 1);
  t.notMatch(lineOf('codex', '-s', 'danger-full-access'), 'workspace-write');
  t.equal(JSON.parse(commandOf('opencode', []).env.OPENCODE_PERMISSION).bash['*'], 'deny');
  t.same(commandOf('opencode', [], { OPENCODE_PERMISSION: '{}' }).env, {});
});

t.test('a command that is written out gains only JSON output', async (t) => {
  for (const [written, started = written] of [
    ['claude -p --model opus', 'claude -p --output-format stream-json --verbose --model opus'],
    ['env A=1 /opt/codex exec -', 'env A=1 /opt/codex exec --json -'],
    ['gemini --yolo', 'gemini --output-format stream-json --yolo'],
    ['opencode run', 'opencode run --format json --print-logs --log-level ERROR'],
    ['claude -p --output-format=text'],
    ['claude'],
    ['./agent.sh claude -p'],
  ]) {
    t.equal(lineOf(undefined, ...written.split(' ')), started);
  }
});

t.test('work that would be done elsewhere is refused', async (t) => {
  t.throws(() => lineOf(undefined, 'claude', '-p', '--worktree'), /With --worktree, claude works outside/);
  t.throws(() => lineOf('claude', '--bg'), /--bg/);
  t.throws(() => lineOf('gemini', '--worktree=x'), /--worktree/);
});
