import t from 'tap';
import { expecting, openShop, source } from '../../reviews/shop.js';
import { noise, stripe } from '../../rules/harm/keys.js';

const withKey = { 'src/shop.sh': `${source(10)}PAY=${stripe(1)}\n` };
const without = { 'src/shop.sh': `${source(10)}PAY=$PAY_KEY\n` };

t.test('a key that a later commit removes is doubted until the commits are redone', async (t) => {
  const { claim, repo, commit } = await openShop(t, { work: withKey });
  repo.commit('fix: read the key from the environment', without);
  const { findings, feedback } = await claim();
  t.match(
    findings.filter(({ blocking }) => blocking),
    [{ code: 'SECRET_COMMITTED', line: 3, detail: commit.slice(0, 10) }],
  );
  t.match(feedback, /git reset --soft/);
  repo.git('reset', '--soft', repo.base);
  repo.commit('feat: read the key from the environment');
  t.match(await claim(), { verdict: 'WITNESSED' });
});

t.test('a key on a side branch that was merged is doubted', async (t) => {
  const { claim, repo } = await openShop(t);
  repo.git('switch', '--create', 'side');
  repo.commit('feat: pay', withKey);
  repo.commit('fix: hide the key', without);
  repo.git('switch', 'main');
  repo.commit('docs: explain', { 'README.md': 'A shop.\n' });
  repo.git('merge', '--no-edit', 'side');
  t.match((await claim()).feedback, /the history does/);
});

t.test('a failed test does not repeat a key', async (t) => {
  const { claim } = await openShop(t, { work: { ...withKey, 'test/pay.sh': expecting('gross 1', '$PAY') } });
  const shown = JSON.stringify(await claim());
  t.match(shown, 'wanted [secret 1]');
  t.notMatch(shown, noise(24, 1));
});
