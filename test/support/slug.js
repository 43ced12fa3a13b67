// A small project with one bug: `slug` replaces only the first space.
export const source = (body, rest = '') =>
  `exports.slug = (title) => ${body};\nexports.words = (title) => title.split(' ').length;\n${rest}`;
export const BUG = "title.toLowerCase().replace(' ', '-')";
export const buggy = source(BUG);
export const fixed = source("title.toLowerCase().replaceAll(' ', '-')");
export const fix = { 'src/slug.js': fixed };
export const withSource = (rest) => ({ 'src/slug.js': buggy + rest });

export const testFile = (...tests) =>
  `const { test, describe } = require('node:test');\nconst assert = require('node:assert');\nconst lib = require('../src/slug.js');\n${tests.join('\n')}\n`;
export const suite = (...tests) => ({ 'test/slug.test.js': testFile(...tests) });

export const LOWER = "test('lowers the case', () => assert.equal(lib.slug('Hi'), 'hi'));";
export const WORDS = "test('counts words', () => assert.equal(lib.words('a b'), 2));";
export const SPACES = "test('joins every word', () => assert.equal(lib.slug('a b c'), 'a-b-c'));";

/** A file that is one test, as with tape. */
export const plainTest = (body) =>
  `const assert = require('node:assert');\nconst lib = require('../src/slug.js');\n${body}\n`;
export const PLAIN_SPACES = "assert.equal(lib.slug('a b c'), 'a-b-c')";
/** Code that exits so after a failed assertion, and the other way after any other error. */
export const onAssertion = (code) =>
  `process.on('uncaughtException', (error) => { process.exitCode = error.code === 'ERR_ASSERTION' ? ${code} : ${1 - code}; });`;

export const NODE_TEST = 'node --test --test-reporter=junit --test-reporter-destination=junit.xml';
export const tests = { command: 'sh check.sh', junit: 'junit.xml' };

export const green = { 'check.sh': `${NODE_TEST} test/*.test.js\n`, 'src/slug.js': buggy, ...suite(LOWER, WORDS) };
export const red = { ...green, ...suite(LOWER, WORDS, SPACES) };
export const fromNothing = { base: { 'README.md': '# Slugs\n' }, work: { ...red, ...fix } };
