import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { createCitationBackend } from '#src/witnesses/citation/index.js';
import { parseCitation } from '#src/witnesses/citation/subject.js';
import { putFiles, TestRepo } from '../../support/repo.js';
import { witnessInputOf } from '../../support/witness-input.js';

const repo = new TestRepo({ 'gone.md': 'old\n' });
symlinkSync('src/cart.js', join(repo.dir, 'link.js'));
const commit = repo.commit('feat: count the cart', {
  'gone.md': null,
  'src/cart.js': 'const unit = "cents";\nfunction total(items) {\n    return sum(items);\n}\n',
  'windows.txt': '\uFEFFfirst\r\nsecond\r\nlast',
  'docs/2024 Q1 3 plan.md': 'café\n',
  'cafe\u0301.md': 'menu\n',
  'empty.txt': '',
  'TODO.md': '- [x] all done\n',
  'big.log': 'x'.repeat(8 * 1024 * 1024 + 1),
  'src/cart.js:40': 'planted',
  '925 F.3d 1339': 'planted',
  deadbeef: 'planted',
});
repo.git('branch', 'abcdef12');
putFiles(repo.dir, { 'uncommitted.md': 'new\n', 'src/cart.js': 'edited\n'.repeat(50) });
const input = await witnessInputOf(t, repo);
const cite = (subject, at) => createCitationBackend(undefined).look({ subject }, { ...input, ...at });

t.test('citations that resolve', async (t) => {
  const subjects = [
    'src/cart.js',
    './src/cart.js:4',
    'src\\cart.js:1-4',
    'src/',
    'empty.txt',
    'big.log',
    './deadbeef',
    'café.md',
    'src/cart.js "sum(items)"',
    'src/cart.js:2-3 "total(items) { return sum"',
    'src/cart.js:1 "unit = "cents""',
    'src/cart.js:1 "unit = \\"cents\\""',
    '`src/cart.js:3`: “return sum”',
    'src/cart.js#L2-L3 "return"',
    'src/cart.js:2–3',
    'src/cart.js:3:5 "return"',
    'windows.txt:1-2 "first second"',
    'windows.txt:3 "last"',
    'docs/2024 Q1 3 plan.md:1 "cafe\u0301"',
    '"docs/2024 Q1 3 plan.md":1',
    commit,
    repo.base.slice(0, 7).toUpperCase(),
    `commit ${commit.slice(0, 12)} "count the cart"`,
  ];
  for (const subject of subjects) t.has(await cite(subject), { outcome: 'witnessed', rung: 'git-object' }, subject);
});

t.test('citations that do not', async (t) => {
  const cases = {
    'uncommitted.md': /There is no "uncommitted.md"/,
    'gone.md': /There is no/,
    'SRC/cart.js': /There is no/,
    '../src/cart.js': /There is no/,
    [join(repo.dir, 'src/cart.js')]: /from the root of the repository/,
    '.': /There is no/,
    'I fixed 3 bugs in 2 files': /There is no/,
    'src/cart.js:5': /has 4 lines, and so no line 5/,
    'src/cart.js:40': /no line 40/,
    'src/cart.js:0': /counted from 1/,
    'src/cart.js:3-2': /lower number first/,
    'src/cart.js:3-9': /no lines 3-9/,
    'empty.txt:1': /has 0 lines/,
    'src/cart.js:1 "return sum"': /elsewhere in the file/,
    'src/cart.js "edited"': /Quote the committed file exactly/,
    'src/cart.js "RETURN sum"': /is not in/,
    'src/cart.js " "': /quote is empty/,
    'src/cart.js:1 "never closed': /There is no/,
    'src:1': /is a folder/,
    'link.js "src/cart.js"': /symbolic link/,
    deadbeef: /no commit with the id.*\.\/deadbeef/,
    abcdef12: /no commit with the id/,
    [repo.git('rev-parse', 'HEAD^{tree}')]: /no commit with the id/,
    [`${commit} "fix the cart"`]: /is not in the message/,
  };
  for (const [subject, words] of Object.entries(cases)) {
    const { outcome, detail, remedy } = await cite(subject);
    t.match({ outcome, said: `${detail} ${remedy}` }, { outcome: 'not_yet', said: words }, subject);
  }
});

t.test('says when the cited file is bookkeeping', async (t) => {
  t.has(await cite('TODO.md "all done"'), { findings: [{ code: 'CITES_BOOKKEEPING', blocking: false }] });
  t.equal((await cite('src/cart.js')).findings, undefined);
});

t.test('looks at the commit that it is given', async (t) => {
  t.equal((await cite('gone.md:1 "old"', { commit: repo.base })).outcome, 'witnessed');
  t.equal((await cite('src/cart.js', { commit: repo.base })).outcome, 'not_yet');
});

t.test('refuses where it cannot look', async (t) => {
  await t.rejects(cite('big.log:1'), /limit of 8 MiB/);
  await t.rejects(cite('925 F.3d 1339'), /needs citations.courtlistener/, 'a file of that name is no case');
});

t.test('a path, its lines and its quote are read back as they were written', async (t) => {
  const path = fc.stringMatching(/^[\w-]{1,8}(\/[\w -]{1,12}){0,2}\.[a-z]{1,3}$/);
  const property = fc.property(path, fc.nat(), fc.nat(), fc.string({ minLength: 1 }), (path, first, last, quoted) => {
    const expected = { form: 'path', path, lines: { first, last }, quoted };
    return JSON.stringify(parseCitation(`${path}:${first}-${last} "${quoted}"`)) === JSON.stringify(expected);
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 500 }));
});
