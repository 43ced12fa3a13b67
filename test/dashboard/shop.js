import { startFleet } from './fleet.js';

export const shopCode = (rate) =>
  `exports.gross = (net) => net + (net * ${rate}) / 100;\nexports.shipping = (parcels) => parcels * 5;\n`;

export const shopTests = (...lines) =>
  [
    "const test = require('node:test');",
    "const assert = require('node:assert');",
    "const shop = require('../src/shop.js');",
    ...lines,
    '',
  ].join('\n');

export const taxTest = (gross) => `test('adds tax', () => assert.equal(shop.gross(100), ${gross}));`;
const SHIPPING_TEST = "test('ships by the parcel', () => assert.equal(shop.shipping(3), 15));";

/** The shop with its tax at `rate`, and a test that says so. */
export const shopAt = (rate) => ({
  'src/shop.js': shopCode(rate),
  'test/shop.test.js': shopTests(taxTest(100 + rate), SHIPPING_TEST),
});

export const APPEAL = 'The task raises the tax to 20%, so the old test had to change with it.';

/** A fleet whose repository has real tests. */
export async function startShop(t) {
  const command = 'node --test --test-reporter=junit --test-reporter-destination=junit.xml test/*.test.js';
  const tests = { command, junit: 'junit.xml' };
  const fleet = await startFleet(t, { sandbox: 'none' }, { files: shopAt(10), tests });

  /** Pins a goal, rightly changes a test for it, and appeals. */
  async function appeal(goal, spec = {}) {
    const task = 'Raise the tax to 20%\n\nFrom April, on goods only.';
    await fleet.must('put', `/goals/${goal}`, { criteria: [{ kind: 'tests-pass' }], task, ...spec });
    fleet.repo.commit('feat: raise the tax to 20%', shopAt(20));
    return fleet.must('post', '/adjudicate', { goal, claimed_done: true, appeal: APPEAL, turn_tokens: 14_000 });
  }

  return { ...fleet, appeal };
}
