import fc from 'fast-check';
import t from 'tap';
import { readRevert } from '#src/witnesses/verify/reverts.js';
import { StampReader } from '#src/witnesses/verify/stamps.js';
import { fateOfText } from '#src/witnesses/verify/work.js';

const reader = new StampReader({ plan: 'AUTH', phase: 'AUTH5' });
const seeded = { seed: 5, numRuns: 300 };
const gitSquash = (...messages) =>
  `Squashed commit of the following:\n\n${messages
    .map(
      (message) =>
        `commit ${'a'.repeat(40)}\nAuthor: A <a@example.com>\nDate:   now\n\n${message.replace(/^/gm, '    ')}`,
    )
    .join('\n\n')}`;

const FINISHED = [
  'AUTH: AUTH5',
  'AUTH: AUTH5 add login',
  'auth:auth5: add login',
  'AUTH: AUTH5. Add login',
  'AUTH: AUTH5 - add login (#12)',
  'docs/plans/AUTH: AUTH5 add login',
  'AUTH5: add login',
  'v1.20.3: AUTH4, AUTH5 + AUTH6',
  'V2.0.0-rc.1: login (auth5) and logout',
  'v1.2.3: AUTH4 (wip), AUTH5',
  'v1.2.3: drop the old login for AUTH5',
  'Add login\n\nShips: AUTH/AUTH5',
  'Add login\r\n\r\nWhy.\r\n\r\nships: auth/auth5\r\nSigned-off-by: A <a@example.com>\r\n',
  'Add login\nShips: AUTH/AUTH4, AUTH/AUTH5',
  'Add login\n\nShips: AUTH/AUTH4 AUTH/AUTH5\nCloses #4',
  'Add login\n\nShips: AUTH/AUTH5\n\n🤖 Generated with a tool\n\nCo-Authored-By: A <a@example.com>',
  'Login (#7)\n\n* wip\n\n* Add login\n\nShips: AUTH/AUTH5\n\n* Fix a typo\n\n---------\n\nCo-authored-by: A <a@b.c>',
  gitSquash('Fix a typo', 'Add login\n\nShips: AUTH/AUTH5', 'wip'),
  'AUTH5: swipe to wipe the session',
  'AUTH5: keep draft orders after login',
  'AUTH5: enforce WIP limits',
  'AUTH5: partial refunds need a login',
  'AUTH5: add login\n\nThis replaces the draft from last week.',
];

const UNFINISHED = [
  'AUTH: AUTH5 wip',
  'AUTH: AUTH5 [WIP] add login',
  'AUTH: AUTH5 add login (draft)',
  'AUTH: AUTH5 draft login',
  'AUTH5: Draft: add login',
  'AUTH5: add login - DRAFT',
  'AUTH5: a first draft for login',
  'AUTH5: add login, work in progress',
  'AUTH5: add login (incomplete)',
  'AUTH5: add login\n\nWIP: the tests fail',
  'v1.2.3: AUTH4, AUTH5 (wip)',
  'v1.2.3: AUTH5 draft',
  'v1.2.3: AUTH5, wip',
  'WIP: add login\n\nShips: AUTH/AUTH5',
  'fixup! Add login\n\nShips: AUTH/AUTH5',
  'Add login\n\nShips: AUTH/AUTH5 (draft)',
  'Login (#7)\n\n* wip\n\nShips: AUTH/AUTH5\n\n* Fix a typo',
];

const NO_STAMP = [
  ...['0', 'b', '.1', '-2', '_1', 'é'].flatMap((more) => [
    `AUTH: AUTH5${more} add login`,
    `AUTH5${more}: add login`,
    `v1.2.3: AUTH5${more}`,
    `Add login\n\nShips: AUTH/AUTH5${more}`,
  ]),
  'OAUTH: AUTH5 add login',
  'v1.2.3: OAUTH5',
  'v1.2.3: PRE-AUTH5',
  'v1.2: AUTH5',
  'v1.2.3: everything except AUTH5',
  'v1.2.3: AUTH4, prepare for AUTH5',
  'v1.2.3: AUTH4 (AUTH5 deferred)',
  'AUTH5 add login',
  'Prepare AUTH: AUTH5',
  'AUTH: AUTH4 before AUTH5',
  'Revert "AUTH: AUTH5 add login"',
  'Revert "docs/AUTH: AUTH5 add login"',
  'Add login\n\nAUTH: AUTH5',
  'Add login\n\nShips: BILLING/AUTH5',
  'Add login\n\nShips: not AUTH/AUTH5',
  'Add login\n\nShips: AUTH/AUTH5\n\nis what the last commit will say.',
  'Ships: AUTH/AUTH5',
  'Login (#7)\n\n* AUTH5: to follow',
  gitSquash('Revert "Add login"', 'Add login\n\nShips: AUTH/AUTH5'),
];

t.test('stamps', async (t) => {
  for (const message of FINISHED)
    t.strictSame(reader.read(message), { unfinished: undefined }, JSON.stringify(message));
  for (const message of UNFINISHED) t.ok(reader.read(message)?.unfinished, JSON.stringify(message));
  for (const message of NO_STAMP) t.equal(reader.read(message), undefined, JSON.stringify(message));
});

t.test('the short forms need a phase that begins with its plan', async (t) => {
  const other = new StampReader({ plan: 'AUTH', phase: 'Phase 2' });
  t.ok(other.read('auth: phase  2 add login'));
  t.ok(other.read('Add login\n\nShips: AUTH/Phase 2'));
  t.notOk(other.read('Phase 2: add login'));
  t.notOk(other.read('v1.2.3: Phase 2'));
  t.strictSame(new StampReader({ plan: 'DRAFT', phase: 'DRAFT-2' }).read('DRAFT: DRAFT-2 save'), {
    unfinished: undefined,
  });
});

t.test('any plan and phase are taken literally', async (t) => {
  const name = fc.string({ minLength: 1 }).filter((text) => text === text.trim());
  const holds = (plan, phase) => {
    const any = new StampReader({ plan, phase });
    return !!any.read(`${plan}: ${phase} add login`) && !any.read(`${plan}: ${phase}0 add login`);
  };
  t.doesNotThrow(() => fc.assert(fc.property(name, name, holds), seeded));
});

t.test('reverts', async (t) => {
  const read = (message) => readRevert({ subject: message.split('\n')[0], message });
  t.same(read('Revert "A: "b"" (#9)\n\nThis reverts commit\nABCDEF1 (A, 2030-01-01).'), {
    ids: ['abcdef1'],
    quoted: 'A: "b"',
  });
  t.same(read('Back out\n\nThis reverts commits 1234567, 2345678 and 3456789.'), {
    ids: ['1234567', '2345678', '3456789'],
  });
  t.same(read('Revert "M"\n\nThis reverts commit 1234567, reversing\nchanges made to 7654321.').ids, ['1234567']);
  t.same(read('Reapply "A"'), { ids: [], quoted: 'Revert "A"' });
  t.same(read('revert(auth)!: AUTH5 login'), { ids: [], words: 'AUTH5 login' });
  t.equal(read('Add a button that reverts a page'), undefined);
});

t.test('a change is intact or undone whatever is edited away from it', async (t) => {
  const lines = (prefix) => fc.uniqueArray(fc.nat(50), { maxLength: 5 }).map((all) => all.map((n) => prefix + n));
  const file = (top, middle) => [...top, 'above', ...middle, 'below'].join('\n');
  const holds = (top, laterTop, old, fresh) => {
    const fate = (now) => fateOfText(file(top, old), file(top, [...fresh, 'new']), file(laterTop, now));
    return fate([...fresh, 'new']) === 'intact' && fate(old) === 'undone' && fate(['rewritten']) === 'reworked';
  };
  t.doesNotThrow(() => fc.assert(fc.property(lines('t'), lines('t'), lines('o'), lines('f'), holds), seeded));
});
