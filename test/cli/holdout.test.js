import { existsSync, readFileSync, symlinkSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { putFiles, tempDir } from '../support/repo.js';
import { FIX, GREEN, loopgate, project, scriptedAgent, service } from './support.js';

const RUN = ['run', '--criterion', 'tests-pass', '--prompt', 'Multiply by the quantity.', '--max-turns', '2'];
// A name is passed on only where its file declares it.
const HIDDEN = '# test("scales")\n[ "$(sh total.sh 7919 2)" = 15838 ]\n';
const PARTIAL = `echo 'echo $(($1 + $2 - 1))' > total.sh; git commit -qam 'fix: count quantities'`;
const asExaminer = ({ command }) => ['--examiner', `sh '${command.at(-1)}'`];
t.jobs = 2;

t.test('the examiner gets a second try, its tests send a partial fix back, and the project keeps them', async (t) => {
  const repo = project({ ...GREEN, '.gitignore': 'node_modules\n' });
  putFiles(repo.dir, { 'node_modules/left-pad/index.js': '' });
  const { env } = await service(t, repo);
  const cli = (...args) => loopgate(repo.dir, args, { env });
  const examiner = scriptedAgent(
    'pwd > "$OUT/copy"; ls node_modules > "$OUT/installed"; echo true > test/scales.sh; echo > node_modules/mark',
    `cp '${tempDir({ hidden: HIDDEN })}/hidden' test/scales.sh; cat test/scales.sh; echo 'exit 1' > total.sh; git commit -qam x`,
  );
  const agent = scriptedAgent(
    `ls "$(cat '${join(examiner.command.at(-1), '../copy')}')" 2> "$OUT/gone"; ${PARTIAL}`,
    FIX,
  );
  const { code, stdout } = await cli(...RUN, '--goal', 'g', ...asExaminer(examiner), ...agent.command);
  t.equal(code, 0, stdout);
  t.match(examiner.input(1), 'Multiply by the quantity.');
  t.match(examiner.input(2), /could not be used/);
  t.equal(examiner.read('installed'), 'left-pad\n');
  t.match(agent.read('gone'), /No such file/);
  t.match(agent.input(2), /scales/);
  t.notMatch(stdout + agent.input(2), /7919/);
  t.same([repo.git('status', '--porcelain'), existsSync(join(repo.dir, 'node_modules/mark'))], ['', false]);

  const kept = join(repo.dir, 'test/scales.sh');
  symlinkSync(join(tempDir(), 'elsewhere'), kept);
  t.match(await cli('goal', 'keep-tests', 'g', '--force'), { code: 2, stderr: /no plain file/ });
  unlinkSync(kept);
  putFiles(repo.dir, { 'test/scales.sh': 'mine' });
  t.match(await cli('goal', 'keep-tests', 'g'), { code: 2, stderr: /would be lost/ });
  t.match(await cli('goal', 'keep-tests', 'g', '--force'), { code: 0, stdout: 'Wrote test/scales.sh' });
  t.equal(readFileSync(kept, 'utf8'), HIDDEN);
});

t.test(
  'tests that judge nothing stop the run before its first turn, and a second goal keeps those of the first',
  async (t) => {
    const repo = project(GREEN);
    const { env, client } = await service(t, repo);
    const agent = scriptedAgent(PARTIAL, ':');
    const run = (...args) => loopgate(repo.dir, [...RUN, ...args, ...agent.command], { env });
    const idle = scriptedAgent('echo false >> test/one-item.sh');
    t.match(await run(...asExaminer(idle)), {
      code: 2,
      stdout: /No new test file/,
      stderr: /any change at all would pass/,
    });
    t.match(await run('--holdout', tempDir({ 'elsewhere/a.sh': 'false' })), { code: 2, stderr: /cannot be used/ });
    t.same([idle.turns(), agent.turns(), (await client.listGoals()).items], [2, 0, []]);

    t.match(await run('--holdout', tempDir({ 'test/scales.sh': HIDDEN, '.DS_Store': '' })), { code: 1 });
    t.notMatch(agent.input(2), /scales/);
    t.match(await run('--max-turns', '1'), { code: 1, stdout: /Keeping the base/ });
    const [latest] = (await client.listGoals()).items;
    t.same(await client.getHoldout(latest.id), { 'test/scales.sh': HIDDEN });
    t.match(await loopgate(repo.dir, ['goal', 'keep-tests', latest.id], { env }), { code: 2, stderr: /stay held out/ });
  },
);
