// Takes docs/dashboard.png from a real service with scripted data. Build first; shrink it after with
// `pngquant --force --ext .png docs/dashboard.png`.
import { fileURLToPath } from 'node:url';
import { launch, settled, visit } from './browser.js';
import { attempt, TOKENS } from './fleet.js';
import { startShop } from './shop.js';

const teardowns = [];
const t = { teardown: (step) => teardowns.unshift(step) };

try {
  const fleet = await startShop(t);
  await fleet.cycles('worker-1', '++-+++..+++-++hh++++-+++');
  await fleet.cycles('worker-2', '+++-++..++-++-++++..+-+----');
  await fleet.must('put', '/lanes/merge', { type: 'merge' });
  await fleet.cycles('merge', '++.+..++....+-+hhhh++...+..+++');
  await fleet.goal('price-rounding', ['false', 'real'], { lane: 'worker-1' });
  const list = 'checkout';
  await fleet.goal('empty-cart', ['real'], { list });
  await fleet.goal('coupon-expiry', ['false', 'real'], { list });
  await fleet.appeal('tax', { list });
  await fleet.goal('receipts', ['partial'], { list });
  const tasks = [
    { key: 'cart', title: 'Show a total for an empty cart', attempts: [attempt('empty-cart', { landed: true })] },
    { key: 'coupons', title: 'Let coupons expire', attempts: [attempt('coupon-expiry', { landed: true })] },
    { key: 'tax', title: 'Raise the tax to 20%', attempts: [attempt('tax')] },
    { key: 'receipts', title: 'Send a receipt by email', attempts: [attempt('receipts')], working: true },
    { key: 'gifts', title: 'Accept gift cards' },
  ];
  await fleet.list(list, tasks, { title: 'Checkout, before the sale' });

  const { page } = await visit(t, await launch(t), fleet.url, { token: TOKENS.operator });
  await settled(page, 'Overview');
  await page.getByRole('button', { name: '5 tasks' }).press('Enter');
  await page.locator('.tasks').waitFor();
  await page.locator(':focus').blur();
  await page.locator('footer').evaluate((footer) => footer.remove());
  await page.screenshot({ path: fileURLToPath(new URL('../../docs/dashboard.png', import.meta.url)), fullPage: true });
} finally {
  for (const step of teardowns) await step();
}
