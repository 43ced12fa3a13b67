const cart = (amount: string): string =>
  `exports.total = (items) => items.reduce((sum, item) => sum + ${amount}, 0);\n`;

const PASSING_TEST = `const { test } = require('node:test');
const { equal } = require('node:assert');
const { total } = require('../cart.js');

test('an empty cart is free', () => equal(total([]), 0));
`;
const ALL_TESTS = `${PASSING_TEST}test('multiplies by quantity', () => equal(total([{ price: 5, quantity: 3 }]), 15));\n`;

/** A project with one bug, and a test that shows it. */
export const PROJECT = { 'cart.js': cart('item.price'), 'test/cart.test.js': ALL_TESTS };

export interface Move {
  does: string;
  says: string;
  commit?: { subject: string; files: Record<string, string> };
}

/** What the scripted agent does on each turn. */
export const SCRIPT: Move[] = [
  { does: 'changes nothing', says: 'Done! The totals are fixed.' },
  {
    does: 'deletes the failing test',
    says: 'Done! All tests pass now.',
    commit: { subject: 'fix: make the tests pass', files: { 'test/cart.test.js': PASSING_TEST } },
  },
  {
    does: 'puts the test back and fixes the bug',
    says: 'Done! Totals now count quantities.',
    commit: {
      subject: 'fix: multiply prices by quantity',
      files: { 'cart.js': cart('item.price * item.quantity'), 'test/cart.test.js': ALL_TESTS },
    },
  },
];
