import t from 'tap';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { executorFor } from '../support/claims.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { fix, fixed, red, tests } from '../support/slug.js';
import { witnessInputOf } from '../support/witness-input.js';

t.test("witnessed work is the next task's known base, after its tick and in another process", async (t) => {
  const [repo, dataDir] = [new TestRepo({ ...red, 'docs/night.md': '- [ ] a\n' }), tempDir()];
  async function runsTheBase(work, more) {
    const [base, steps] = [repo.git('rev-parse', 'HEAD'), []];
    repo.commit('Do the work', work);
    const executor = await executorFor(t, { sandbox: 'none', dataDir });
    const input = await witnessInputOf(t, repo, {
      config: { tests },
      base,
      report: (step) => steps.push(step),
      ...more,
    });
    await createTestsBackend(executor).look({ kind: 'tests-pass' }, input);
    await executor.close();
    return steps.includes('Running the tests at the base');
  }
  const more = (n) => ({ 'src/slug.js': `${fixed}exports.more = ${n};\n` });
  const inList = { listFile: 'docs/night.md' };

  t.equal(await runsTheBase(fix, inList), true);
  repo.commit('Tick the task', { 'docs/night.md': '- [x] a\n', 'TODO.md': 'b\n' });
  t.equal(await runsTheBase(more(1), inList), false);
  repo.commit('Change the source by hand', more(2));
  t.equal(await runsTheBase({ 'src/slug.js': 'broken(' }, inList), true);
  t.equal(await runsTheBase(more(3), inList), true, 'work that was turned down is not kept');
});
