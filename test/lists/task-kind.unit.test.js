import fc from 'fast-check';
import t from 'tap';
import { kindNamed, kindOfTask } from '#src/lists/task-kind.js';
import { holds } from '../support/property.js';

const KINDS = ['behaviour', 'refactor', 'tests', 'docs', 'chore', 'manual'];

const STATED = {
  behaviour: [
    'fix: document the fee',
    'feat!: refactor the till',
    'Bug: Update the README',
    'refactor!: take cents in place of euros',
    '[docs] feat: a search box',
    'Build: fix the crash',
    'Style: make the button blue',
    'Release: lock the stock',
    '[Build] a login page',
    '[DOC] Add digital signatures',
    '[Docs](https://example.com/docs) page is blank',
    'docs://open is not handled',
    'constructor: refactor',
    'fix: typo in comment',
    '[Actions] add an undo action',
    'meta: add a title tag',
    'refactor(tests)!: a new runner',
  ],
  refactor: ['refactor(api): one reader for dates', 'Refactor: the till', 'perf: index the orders'],
  tests: ['test: an empty cart', 'Tests: fees', 'Unit test: a refund'],
  docs: ['docs: fees', '[docs] fees', '**Docs:** fees', '**Docs**: fees', 'Docs: add a search box to the docs page'],
  chore: [
    'chore: run the tests on each push',
    'ci: fix the cache',
    'CI: one job for lint',
    'build: ship source maps',
    'Build(deps): a newer parser',
    'style: wrap long lines',
    'fix(deps): take the patched parser',
    'perf(ci): cache the compiler',
    '[Dev Deps] update `tap`',
    '[meta] add a funding file',
    '[actions] reuse the workflows',
    '[eslint] fix the indentation',
    'refactor(tests): share the fixtures',
    'refactor(ci): one job',
  ],
  manual: ['Manual: print a receipt', 'MANUAL : print a receipt', '[manual] ring the bank', 'Manual test: pay by card'],
};

const WORDED = {
  refactor: [
    'Refactor total() to use reduce',
    'Refactor the API client',
    'Refactor the till for readability',
    'Refactor the till and add tests for it',
    'Rename total() to sum()',
    'Rename the helper function',
    'Extract the rounding logic into its own file',
    'Move `till.js` to `src/shop/`',
    'Split the till into smaller modules',
    'Remove dead code',
    'Consolidate duplicate `round` into money.js',
    'Minor refactors',
    'Make total() easier to read',
    'Simplify `total`',
    'Simplified round_cents',
  ],
  tests: [
    'Add tests for fee()',
    'Write unit and integration tests for refunds',
    'Add a regression test for the rounding bug',
    'Write a failing test `refundsTwice()`',
    'Contract test for POST /orders in tests/orders.py',
    'Create `test/till.test.js`',
    'Test that an empty cart costs nothing',
    'Increase test coverage',
    'Test the error scenarios',
    'Write a migration test for orders',
    'TDD: write tests for tip()',
    'RED: write tests for tip()',
    'Task: Write failing unit tests for tip',
    'Add a test for tip(); it must fail for now',
    'Adds tests for tip()',
    'Add a test: rejects blank names',
  ],
  docs: [
    'Document total() in the README',
    'Document how to add a currency',
    'Document the --cents flag',
    'Document refunds in docs/till.md',
    'Update the README',
    'Update README and CHANGELOG',
    'Add docstrings to the till',
    'Add a section on refunds to README.md',
    'Write a migration guide',
    'Add an example to the user docs',
    'Update the README if needed',
    'Fix a typo in the docs',
    'fixed typo in history.md',
    'Updated README',
    'Clean up the Credits section of the readme',
    'Add a missing parameter to the docstrings of `load`',
    'fix typo in comment',
    'update changelog and fix typos',
    'Add the missing changelog entries',
  ],
  chore: [
    'Bump left-pad from 1 to 2',
    'Update vitest to v4 (#12)',
    'Update dependencies',
    'Release 1.2.0',
    '1.2.0',
    'Bump the version',
    'Set up ESLint and Prettier',
    'Add a GitHub Actions workflow for releases',
    'Fix lint errors',
    'Create .eslintrc.json with strict rules',
    'Update package.json',
    'Add type hints to the till',
    'Create the project structure',
    'Bumped v4.1.2',
    'Bump version: 1.2.1 → 1.2.2',
    'Upgrade `left-pad`',
    'Release version 1.2.0',
    'Bump the actions group with 2 updates',
    'Add Windows testing to CI',
    'Fix formatting',
    'Remove the use of sh in tests',
    'skip flaky test',
    'Refactor the tests',
  ],
  manual: [
    'Manually verify the receipt printer',
    'Manual testing on a phone',
    'Do a manual smoke test',
    "Task: Conductor - User Manual Verification 'Phase 1'",
  ],
};

const LOOKALIKES = [
  '',
  'Make totals snappier',
  'Document upload fails for large files',
  'Document search',
  'Document sharing options',
  'Update docs endpoint to return JSON',
  'Add comments to posts',
  'Add support for tables in README.md',
  'Add a --json flag and document it in the README',
  'Generate a changelog from the commits',
  'Fix a typo',
  'Create the order model per data-model.md',
  'Create the till as described in the README',
  'Add the fields from spec.md',
  'Add the flags from the README',
  'Fix the bugs in TODO.md',
  'Test mode should skip payment',
  'Test the connection before saving',
  'Add a connection test for mail settings',
  'Add A/B tests for prices',
  'Add a button to run tests',
  'Add a tests page',
  'Add tests for the till and fix the bugs',
  'Add tests for the till and fix what the tests find',
  'Write tests for coupons and make them pass',
  'Fix the failing tests',
  'Refactor the till and add coupons',
  'Refactor the till, then round the total',
  'Refactor the till to support coupons',
  'Refactor the till so that it takes cards',
  'Refactor the till (add coupons)',
  'Rename the --foo flag',
  'Rename --foo to --bar',
  'Rename /orders to /sales',
  'Rename "Save" to "Submit"',
  'Rename files on upload',
  'Rename `cents` to `amount` in the output',
  'Add tests for the till, fixing what fails',
  'Extract text from a PDF',
  'Extract the country code',
  'Move an item to the basket',
  'Remove unused images after a day',
  'Bump timeout from 5 to 10',
  'Upgrade a customer to gold',
  'Add task dependencies',
  'Add license check',
  'Add a package.json parser',
  'Release the lock on exit',
  'Manual entry form for receipts',
  'Manual review queue',
  'Manually add a receipt',
  'Editor: rename a function',
  'TDD: add tip()',
  'GREEN: make the tests pass',
  'Add a test for tip(); it must fail on a negative amount',
  'Updated README and added coupons',
  'Updated docs are not shown',
  'Adds tests for tip(), fixes rounding',
  'Drop Python 3.9 support',
  'Fix formatting of dates',
  'Fix a typo in the comment form',
  'Update the changelog and fix a typo in the prompt',
  'Add search to the docs',
  'Disable colours in CI',
  'Skip tests when --fast is given',
  'Delete a test',
  'Upgrade the plan',
  'Simplify checkout',
  'Make the receipt easier to read',
  'Make `--help` easier to read',
  'User manual download',
];

for (const [name, table] of Object.entries({ prefix: STATED, 'first words': WORDED })) {
  t.test(`the ${name}`, async (t) => {
    for (const [kind, titles] of Object.entries(table)) {
      for (const title of titles) t.equal(kindOfTask({ title }), kind, title);
    }
  });
}

t.test('words that only look like another kind', async (t) => {
  for (const title of LOOKALIKES) t.equal(kindOfTask({ title }), 'behaviour', title);
});

t.test('the detail', async (t) => {
  for (const [title, detail, kind] of [
    ['Refactor the till', '- Move the rounding to money.js\n- The tests must still pass', 'refactor'],
    ['Refactor the till', 'Keep the output as it is. Remove the old copy.', 'refactor'],
    ['Refactor the till', 'Also add coupons.', 'behaviour'],
    ['Refactor the till', '- [ ] Add coupons, with tests', 'behaviour'],
    ['Refactor the till', 'An empty cart should cost nothing.', 'behaviour'],
    ['Refactor the till', 'Split it up.\r\n1. **Round** the total to cents.', 'behaviour'],
    ['Refactor the till', 'It crashes on an empty cart.', 'behaviour'],
    ['Refactor the till', 'As a customer, I want coupons.', 'behaviour'],
    ['Add tests for refunds', '- Test a partial refund\n- Mock the bank\n- _Requirements: 1.2_', 'tests'],
    ['Add tests for refunds', '- Add validation of amounts', 'behaviour'],
    ['Add tests for refunds', 'Fix any test that fails.', 'behaviour'],
    ['Update the README', 'Add a section on fees. Fix the broken links.', 'docs'],
    ['Update the README', 'Implement the --cents flag first.', 'behaviour'],
    ['Update dependencies', 'Dates should now be in UTC.', 'behaviour'],
    ['Manually verify the printer', 'If it jams, add a retry.', 'behaviour'],
    ['docs: fees', 'Add a search box.', 'docs'],
    ['Add coupons', 'Update the README.', 'behaviour'],
  ]) {
    t.equal(kindOfTask({ title, detail }), kind, `${title} / ${detail}`);
  }
});

t.test('a word names a kind', async (t) => {
  t.same(KINDS.map(kindNamed), KINDS);
  t.same([' Manual ', 'FIX', 'behavior', 'test'].map(kindNamed), ['manual', 'behaviour', 'behaviour', 'tests']);
  for (const word of ['', 'task', 'constructor', '__proto__']) t.equal(kindNamed(word), undefined, word);
});

const titlesOf = (table) => fc.constantFrom(...Object.values(table).flat());
const anyTitle = fc.oneof(titlesOf(STATED), titlesOf(WORDED), fc.constantFrom(...LOOKALIKES.filter(Boolean)));
const FRONTS = ['T003 ', 'T003 [P]: ', '[US1] ', '1.2 ', '3. ', 'Task 2: ', 'US-003: ', 'BACK-7 - ', '## ', '- [ ] '];
const MARKS = ['✅ ', '♻️ ', '👩‍💻 ', ':memo: ', '\uFEFF', '\u00A0', '#12 ', '(A) '];

t.test('ids, tags, emoji and bold type change nothing', (t) =>
  holds(
    t,
    [anyTitle, fc.array(fc.constantFrom(...FRONTS, ...MARKS), { maxLength: 4 }), fc.constantFrom('', '**')],
    (title, front, bold) => kindOfTask({ title: `${front.join('')}${bold}${title}${bold}` }) === kindOfTask({ title }),
    1000,
  ),
);

t.test("the list's key wins over any words", (t) =>
  holds(t, [anyTitle, fc.constantFrom(...KINDS)], (title, kind) => kindOfTask({ title, kind }) === kind),
);

t.test('a detail never weakens the kind', (t) =>
  holds(t, [anyTitle, fc.oneof(anyTitle, fc.string({ unit: 'binary' }))], (title, detail) =>
    [kindOfTask({ title }), 'behaviour'].includes(kindOfTask({ title, detail })),
  ),
);

t.test('a request for behaviour is found wherever it stands', (t) =>
  holds(
    t,
    [
      titlesOf(WORDED),
      fc.constantFrom(' and ', ', then ', '; ', '. Also ', '\n- ', `\n${'See below. '.repeat(500)}`),
      fc.constantFrom('add coupons', 'fix the crash', 'support euros', 'round the total'),
    ],
    (title, joint, request) => kindOfTask({ title: `${title}${joint}${request}` }) === 'behaviour',
  ),
);

t.test('long text takes little time', async (t) => {
  for (const piece of [
    ' ',
    '[',
    '1.',
    '_',
    'a',
    'a.',
    '`',
    ', ',
    ' and ',
    'docs: ',
    '\n',
    'add a.a.a.a ',
    'tsconfig, ',
  ]) {
    const text = piece.repeat(200_000 / piece.length);
    const lines = ['add', 'test', 'move', 'rename'].map((verb) => `${verb} ${text.slice(0, 290)}\n`.repeat(100));
    const began = performance.now();
    kindOfTask({ title: text });
    for (const detail of [text, ...lines]) kindOfTask({ title: 'Refactor the till', detail });
    t.ok(performance.now() - began < 5000, JSON.stringify(piece));
  }
});
