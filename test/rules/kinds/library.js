// A small lending library, for the criteria of each kind of task.
import { NODE_TEST } from '../../support/slug.js';

export const LOANS = `exports.LIMIT = 5;
exports.fine = (days, { rate = 2 } = {}) => {
  let owed = 0;
  for (let day = 0; day < days; day++) owed += rate;
  return owed;
};
exports.deposit = (days) => days * 2;
exports.notice = (days) => ({ fine: days * 2 });
`;
export const SHELF = `exports.shelf = (title) => title[0].toUpperCase();
exports.find = (books, title) => books.find((book) => book === title);
`;
export const TIDY = LOANS.replace(/ {2}let owed.*return owed;/s, '  return days * rate;');

export const testFile = (imports, ...tests) =>
  `const test = require('node:test');\nconst assert = require('node:assert');\n${imports}\n${tests.join('\n')}\n`;
export const FINES = "test('fines', () => assert.equal(loans.fine(3), 6));";
export const RATES = "test('rates', () => {\n  const got = loans.fine(3, { rate: 5 });\n  assert.equal(got, 15);\n});";
export const LOADS = "const loans = require('../src/loans.js');";
export const loanTests = (...tests) => ({ 'test/loans.test.js': testFile(LOADS, ...tests) });
export const shelfTests = (...tests) => ({
  'test/shelf.test.js': testFile("const { shelf, find } = require('../src/shelf.js');", ...tests),
});

export const tests = { command: `${NODE_TEST} test/*.test.js`, junit: 'junit.xml' };
export const base = {
  'README.md': '# Library\n\n- [ ] Lend books\n',
  'package.json': '{ "name": "library", "version": "1.0.0" }\n',
  'src/loans.js': LOANS,
  'src/shelf.js': SHELF,
  ...loanTests(FINES, RATES),
};

/** These files, with each pair of texts replaced. */
export function replacing(files, ...pairs) {
  const replaced = (text) => pairs.reduce((now, [from, to]) => now.replaceAll(from, to), text);
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, replaced(text)]));
}
