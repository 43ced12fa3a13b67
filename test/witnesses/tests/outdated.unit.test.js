import t from 'tap';
import { judgeAll } from '../../support/scripted-claims.js';

const HEAD = "const test = require('node:test');\nconst assert = require('node:assert');\n";
const suite = (module, ...tests) =>
  `${HEAD}const f = require('../${module}.js');\n${tests
    .map(([name, input, wanted]) => `test('${name}', () => assert.equal(f(${input}), ${wanted}));\n`)
    .join('')}`;
const times = (factor) => `module.exports = (cents) => cents * ${factor};\n`;

const base = {
  'tax.js': times(2),
  'fee.js': times(5),
  'test/tax.test.js': suite('tax', ['adds tax', 10, 20], ['is nothing on nothing', 0, 0]),
  'test/fee.test.js': suite('fee', ['adds a fee', 10, 50]),
};
const raised = {
  'tax.js': times(3),
  'test/tax.test.js': suite('tax', ['adds tax', 10, 30], ['is nothing on nothing', 0, 0]),
};
const defaults = {
  base,
  work: raised,
  tests: { command: 'node --test test/*.test.js', junit: 'report.xml' },
  goalHoldout: { 'test/secret.test.js': suite('tax', ['secret', 7, 21]) },
  changesTests: ['adds tax'],
};

const EXCUSED = 'witnessed BASE_GREEN TEST_OUTDATED';
const DOUBTED = 'not_yet BASE_TEST_FAILED? BASE_GREEN';
const namesakes = { ...base, 'test/fee.test.js': suite('fee', ['adds tax', 10, 50]) };
const bentFee = (name) => ({ 'fee.js': times(6), 'test/fee.test.js': suite('fee', [name, 10, 60]) });
const earlier = { 'test/earlier.test.js': suite('tax', ['doubles', 4, 8]) };
const rows = (factor) =>
  `${suite('tax', ['taxes the rest', 5, 5 * factor])}for (const n of [1, 2]) test(\`taxes \${n}\`, () => assert.equal(f(n), n * ${factor}));\n`;
// biome-ignore lint/suspicious/noTemplateCurlyInString: it is a title as its file declares it
const TEMPLATE = 'test/tax.test.js: taxes ${n}';
const fromRows = { base: { ...base, 'test/tax.test.js': rows(2) }, work: { ...raised, 'test/tax.test.js': rows(3) } };

judgeAll(t, defaults, [
  ['a test that was named may change', EXCUSED, { says: /except for 1 test that the task makes wrong/ }],
  ['it may be named with its file', EXCUSED, { changesTests: ['test/tax.test.js: adds tax'] }],
  ["it may be named in pytest's way", EXCUSED, { changesTests: ['test/tax.test.js::adds tax'] }],
  [
    'it may be renamed',
    EXCUSED,
    { work: { ...raised, 'test/tax.test.js': raised['test/tax.test.js'].replace('adds tax', 'triples') } },
  ],
  [
    'a template names the tests that are made from it',
    EXCUSED,
    { ...fromRows, changesTests: [TEMPLATE, 'taxes the rest'] },
  ],
  ['and no test that only reads alike', `${DOUBTED} TEST_OUTDATED`, { ...fromRows, changesTests: [TEMPLATE] }],
  ['a template with no word names nothing', DOUBTED, { ...fromRows, changesTests: ['%s'] }],
  ['the file may be written loosely', EXCUSED, { changesTests: ['./tax.test.js:adds tax'] }],
  ['a file that does not have the test names nothing', DOUBTED, { changesTests: ['test/fee.test.js: adds tax'] }],
  [
    'a file that no longer loads may hide no test that is made in a loop',
    `${DOUBTED} TEST_OUTDATED`,
    {
      base: { ...base, 'test/fee.test.js': rows(5).replace('../tax.js', '../fee.js') },
      work: { ...raised, 'fee.js': null, 'test/fee.test.js': null },
      changesTests: ['adds tax', 'taxes the rest'],
    },
  ],
  ['no test was named', DOUBTED, { changesTests: undefined }],
  ['a part of a name is not the name', DOUBTED, { changesTests: ['adds', 'tax', '*'] }],
  ['a file is not the name of its tests', DOUBTED, { changesTests: ['test/tax.test.js'] }],
  [
    'another changed test is still a doubt',
    `${DOUBTED} TEST_OUTDATED`,
    { work: { ...raised, ...bentFee('adds a fee') } },
  ],
  [
    'the held-out tests must pass',
    'not_yet BASE_TEST_FAILED? HELD_OUT_FAILED? BASE_GREEN',
    {
      goalHoldout: { 'test/secret.test.js': suite('tax', ['secret', 7, 28]) },
      says: /only once the held-out tests pass/,
    },
  ],
  ['with no held-out tests nothing is excused', DOUBTED, { goalHoldout: undefined }],
  ['a name that two files have names neither', DOUBTED, { base: namesakes }],
  ['its file tells it from a namesake', EXCUSED, { base: namesakes, changesTests: ['test/tax.test.js: adds tax'] }],
  [
    'a namesake in another file may not change with it',
    DOUBTED,
    { base: namesakes, work: { ...raised, ...bentFee('adds tax') }, changesTests: ['test/tax.test.js: adds tax'] },
  ],
  [
    'a file may go with its module, where all of its tests were named',
    EXCUSED,
    { work: { ...raised, 'fee.js': null, 'test/fee.test.js': null }, changesTests: ['adds tax', 'adds a fee'] },
  ],
  [
    'but not where one was not',
    `${DOUBTED} TEST_OUTDATED`,
    {
      base: { ...base, 'test/fee.test.js': suite('fee', ['adds a fee', 10, 50], ['is free', 0, 0]) },
      work: { ...raised, 'fee.js': null, 'test/fee.test.js': null },
      changesTests: ['adds tax', 'adds a fee'],
    },
  ],
  [
    "an earlier task's held-out test may be named too",
    `${EXCUSED} GUARDS_OUTDATED`,
    { guards: [earlier], changesTests: ['adds tax', 'doubles'], says: /except for 1 that this task makes wrong/ },
  ],
  ['and holds where it is not', 'not_yet HELD_OUT_FAILED? BASE_GREEN TEST_OUTDATED', { guards: [earlier] }],
]);
