import t from 'tap';
import { openShop, source } from '../../reviews/shop.js';
import { noise, stripe } from './keys.js';

t.test('a review and the changes show where a key is, and never the key', async (t) => {
  const work = { 'src/shop.sh': `${source(10)}PAY=${stripe(1)}\n`, '.env': 'PORT=80\nDB_PASSWORD=blue-harbour\n' };
  const { claim, rule, read, ended, repo, api, receiver } = await openShop(t, { work });
  const first = await claim();
  t.match(
    first.findings.filter(({ blocking }) => blocking),
    [
      { code: 'SECRET_COMMITTED', path: '.env', line: 2 },
      { code: 'SECRET_COMMITTED', path: 'src/shop.sh', line: 3 },
    ],
  );

  repo.commit(`Use ${stripe(2)}`, { 'src/shop.sh': `${source(10)}PAY=${stripe(2)}\n` });
  const opened = await claim({ claim: `I used ${stripe(2)}.`, appeal: `The task gave me ${stripe(2)}.` });
  const review = await read(`/reviews/${opened.review.id}`);
  t.match(review.items, [{ diff: '+PORT=80\n+DB_PASSWORD=[secret 1]\n' }, { diff: '+PAY=[secret 2]\n' }]);
  const changes = await read(`/decisions/${opened.id}/changes?since=previous`);
  t.match(changes.files, [{ diff: '-PAY=[secret 1]\n+PAY=[secret 2]\n' }]);

  await rule(opened, { approve: true });
  t.match(await ended(), { status: 'witnessed' });
  const shown = JSON.stringify([first, opened, review, changes, receiver.taken, api.logs]);
  t.notMatch(shown, new RegExp(`${noise(24, 1)}|${noise(24, 2)}|blue-harbour`));
});
