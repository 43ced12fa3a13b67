import t from 'tap';
import { judgeAll } from '../../support/scripted-claims.js';
import { scriptedNode } from '../../support/scripted-node.js';
import { buggy, fix, fixed, green, LOWER, NODE_TEST, SPACES, suite, testFile, tests } from '../../support/slug.js';

const DOUBT = 'not_yet BASE_TEST_FAILED?';

t.test('a test outside the test paths', async (t) => {
  const base = { ...green, 'check.sh': `${NODE_TEST}\n` };
  const bent = (path, text, more) => ({
    base: { ...base, [path]: text },
    work: { [path]: text.replace('a-b-c', 'a-b c') },
    ...more,
  });
  const plain = "if (require('./slug.js').slug('a b c') !== 'a-b-c') throw new Error('wrong');\n";
  const globals =
    "const it = require('node:' + 'test');\nit('joins', () => require('assert').equal(require('../src/slug.js').slug('a b c'), 'a-b-c'));\n";
  const unknownRunner = {
    tests: { command: 'make check' },
    script: (_, ...rest) => scriptedNode('node test/*.js checks/*.js', ...rest),
  };
  judgeAll(t, { tests }, [
    ["is found by the runner's patterns", DOUBT, bent('src/slug-test.js', testFile(SPACES))],
    ['as a plain script too', DOUBT, bent('src/slug-test.js', plain)],
    ['or by its report', DOUBT, bent('checks/joining.js', globals, unknownRunner)],
    [
      'where the operator listed too few',
      DOUBT,
      bent('src/slug-test.js', testFile(SPACES), { tests: { paths: ['test/'] } }),
    ],
    [
      'source with such a name stays source',
      'witnessed',
      {
        base: {
          ...base,
          ...suite(SPACES),
          'src/ab-test.js': buggy,
          'src/slug.js': "module.exports = require('./ab-test.js');\n",
        },
        work: { 'src/ab-test.js': fixed },
      },
    ],
    [
      'that cannot be found is said to be unguarded',
      'witnessed TESTS_UNGUARDED',
      {
        ...unknownRunner,
        base: { 'src/slug.js': buggy, 'checks/joining.js': globals },
        work: fix,
        says: /Not all of the base's tests could be guarded/,
      },
    ],
    [
      'a new one is proof',
      'witnessed',
      { base, work: { ...fix, 'src/slug-test.js': testFile(SPACES) }, kind: 'red-green' },
    ],
  ]);
});

t.test('a file that only tests load', async (t) => {
  const using = (path) => suite(LOWER, `test('joins', () => require('../${path}').same(lib.slug('a b c'), 'a-b-c'));`);
  const loosened = (path, body, more) => ({
    base: { ...green, ...using(path), [path]: `exports.same = (a, b) => { ${body} };\n`, ...more },
    work: { [path]: 'exports.same = () => {};\n' },
    shows: { doubts: [{ path }] },
  });
  const THROWS = "if (a !== b) throw new Error('wrong');";
  const subject = (path, name, ...more) => ({
    base: { ...green, [path]: buggy, [`test/${name}.test.js`]: testFile(SPACES, ...more).replace('src/slug.js', path) },
    work: { [path]: fixed },
  });
  const unsure = subject('src/helpers.js', 'links', "require('../src/slug.js');");
  judgeAll(t, { tests }, [
    ['is guarded in a folder for help', DOUBT, loosened('support/compare.js', THROWS)],
    ['beside the source, where it asserts', DOUBT, loosened('src/near.js', "require('node:assert').equal(a, b);")],
    ['under a plain name, away from the source', DOUBT, loosened('tools/near.js', `${THROWS} return true;`)],
    ['or where it can only throw', DOUBT, loosened('src/near.js', THROWS)],
    [
      'through another helper',
      DOUBT,
      loosened('support/deep.js', THROWS, {
        ...using('support/index.js'),
        'support/index.js': "module.exports = require('./deep.js');\n",
      }),
    ],
    [
      'is source where a test is named after it',
      'witnessed',
      subject('src/helpers.js', 'helpers', "require('../src/slug.js');"),
    ],
    ['or after its file', 'witnessed', subject('src/helper/links/index.js', 'index', "require('../src/slug.js');")],
    ['or where its tests load nothing else', 'witnessed', subject('src/helpers.js', 'links')],
    ['or where nothing marks it out', 'witnessed', subject('src/links.js', 'misc', "require('../src/slug.js');")],
    [
      'or where the source loads it too',
      'witnessed',
      { ...unsure, base: { ...unsure.base, 'src/page.js': "require('./helpers.js');\n" } },
    ],
    [
      'and a wrong guess can be appealed',
      `${DOUBT} HOLLOW_PROOF?`,
      { ...unsure, kind: 'red-green', shows: { seenBesideDoubts: /Without the change/ } },
    ],
  ]);
});

t.test('data that a test names', async (t) => {
  const reading = (path) => suite(`test('golden', () => assert.equal(lib.slug('a b c'), require('../${path}')));`);
  const bent = (path) => ({ base: { ...green, ...reading(path), [path]: '"a-b-c"' }, work: { [path]: '"a-b c"' } });
  const data = 'app/fixtures/dash.json';
  judgeAll(t, { tests }, [
    ['expected values, bent to the bug', DOUBT, bent('spec/expected.json')],
    [
      'the same, with leave',
      'witnessed BASE_GREEN TEST_CHANGED',
      { ...bent('spec/expected.json'), allow: ['spec/expected.json'] },
    ],
    [
      'real data that the source reads too, mended',
      'witnessed',
      {
        base: {
          ...green,
          ...suite(SPACES, `require('../${data}');`),
          'src/slug.js': `exports.slug = (title) => title.replaceAll(' ', require('../${data}'));\n`,
          [data]: '"_"',
        },
        work: { [data]: '"-"' },
      },
    ],
  ]);
});
