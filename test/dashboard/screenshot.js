// Takes docs/dashboard.png from a real service with scripted data. Build first; shrink it after with
// `pngquant --force --ext .png docs/dashboard.png`.
import { fileURLToPath } from 'node:url';
import { launch, settled, visit } from './browser.js';
import { startFleet, TOKENS } from './fleet.js';

const teardowns = [];
const t = { teardown: (step) => teardowns.unshift(step) };

try {
  const fleet = await startFleet(t);
  await fleet.cycles('worker-1', '++-+++..+++-++hh++++-+++');
  await fleet.cycles('worker-2', '+++-++..++-++-++++..+-+----');
  await fleet.must('put', '/lanes/merge', { type: 'merge' });
  await fleet.cycles('merge', '++.+..++....+-+hhhh++...+..+++');
  await fleet.goal('empty-cart-total', ['real']);
  await fleet.goal('flaky-checkout', ['false', 'partial', 'false', 'partial', 'false'], { max_turns: 5 });
  await fleet.goal('price-rounding', ['false', 'real'], { lane: 'worker-1' });

  const { page } = await visit(t, await launch(t), fleet.url, { token: TOKENS.operator });
  await settled(page, 'Overview');
  await page.getByRole('button', { name: '2 of 50 turns' }).press('Enter');
  await page.locator('.timeline').waitFor();
  await page.locator(':focus').blur();
  await page.locator('footer').evaluate((footer) => footer.remove());
  await page.screenshot({ path: fileURLToPath(new URL('../../docs/dashboard.png', import.meta.url)), fullPage: true });
} finally {
  for (const step of teardowns) await step();
}
