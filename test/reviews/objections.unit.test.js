import fc from 'fast-check';
import t from 'tap';
import { checkObjection, shareEvidence } from '#src/reviews/objections.js';
import { holds } from '../support/property.js';

const FILES = {
  'save.js': {
    base: 'function save() {\n  validate();\n  write();\n}\n',
    head: 'function save() {\n  try { write(); }\n  catch {}\n}\n',
  },
};
const grounds = {
  asked: ['Add tips, and fees of `5%`. Don’t round.', '料金を追加する'],
  read: async (path) => FILES[path] ?? { base: '', head: '' },
  whyNoFailure: async (path) => (path === 'fails.test.js' ? undefined : 'It passes.'),
};
const check = (evidence, more) => checkObjection({ why: 'Wrong.', ...evidence }, { ...grounds, ...more });

const STANDS = [
  ['words of the task', { requirement: 'and fees' }],
  ['in another case, and with other marks', { requirement: "Fees of 5%. don't round" }],
  ['shortened with an ellipsis', { requirement: 'Add tips … round' }],
  ['in a language without spaces', { requirement: '料金' }],
  ['text at the head', { path: 'save.js', quote: 'catch {}' }],
  ['indented anew', { path: 'save.js', quote: 'try { write(); } catch {}' }],
  ['in backticks', { path: 'save.js', quote: '`catch {}`' }],
  ['copied from the diff', { path: 'save.js', quote: '+  try { write(); }\n+  catch {}' }],
  ['text that the work removed', { path: 'save.js', quote: 'validate();' }],
  ['a test that fails', { test: 'fails.test.js' }],
];
const FALLS = [
  ['no evidence', {}, /no evidence/],
  ['words that the task lacks', { requirement: 'add discounts' }, /does not say/],
  ['its words in another order', { requirement: 'round … Add tips' }, /does not say/],
  ['nothing but marks', { requirement: ' ... ' }, /does not say/],
  ['text that is not there', { path: 'save.js', quote: 'catch (error) {}' }, /does not have/],
  ['a blank quotation', { path: 'save.js', quote: ' \n' }, /does not have/],
  ['another file', { path: 'load.js', quote: 'catch {}' }, /does not have/],
  ['a path alone', { path: 'save.js' }, /no evidence/],
  ['a test that passes', { test: 'passes.test.js' }, /It passes/],
];

t.test('an objection stands on evidence that holds', async (t) => {
  for (const [name, evidence] of STANDS) t.equal((await check(evidence)).unfounded, undefined, name);
  for (const [name, evidence, cause] of FALLS) t.match((await check(evidence)).unfounded, cause, name);
  t.strictSame(
    await check({ requirement: 'discounts', path: 'save.js', quote: 'catch {}', test: 'passes.test.js' }),
    { why: 'Wrong.', path: 'save.js', quote: 'catch {}', line: 3 },
    'it keeps only the evidence that held',
  );
});

t.test('any piece of a file is a quotation of it, and nothing is one of an empty file', (t) =>
  holds(t, [fc.string(), fc.string().filter((text) => /\w/.test(text)), fc.string()], async (before, quote, after) => {
    const inFile = (head) => check({ path: 'a', quote }, { read: async () => ({ base: '', head }) });
    return !(await inFile(before + quote + after)).unfounded && Boolean((await inFile('')).unfounded);
  }),
);

t.test('a repeated objection is known by its evidence', async (t) => {
  t.ok(shareEvidence({ why: 'a', requirement: 'And fees.' }, { why: 'b', requirement: 'and fees', test: 't' }));
  t.notOk(shareEvidence({ why: 'a', path: 'a.js', quote: 'x' }, { why: 'a', path: 'b.js', quote: 'x' }));
  t.notOk(shareEvidence({ why: 'a' }, { why: 'a' }));
});
