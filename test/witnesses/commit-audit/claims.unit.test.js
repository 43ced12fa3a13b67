import fc from 'fast-check';
import t from 'tap';
import { claimOf } from '#src/witnesses/commit-audit/claims/claim.js';

const accepts = (subject, kind) => {
  const claim = claimOf(subject);
  return Boolean(claim && [...claim.proof, ...(claim.weak?.proof ?? [])].includes(kind));
};
const lines = (text) => text.trim().split(/\n\s*/);

function check(name, subjects, { yes = [], no = [] }) {
  t.test(name, async (t) => {
    for (const subject of lines(subjects)) {
      t.strictSame(
        [...yes, ...no].filter((kind) => accepts(subject, kind)),
        yes,
        subject,
      );
    }
  });
}

check(
  'a claim of work needs code or configuration, whatever its style',
  `fix: multiply prices by quantity
  feat(cart)!: add tax
  Add tax support
  Update the total so that quantities count
  CART-12 Fix rounding
  [CART-12] fix: rounding (#44)
  🐛 Rounding
  :sparkles: Tax
  ✅ Done
  cart: multiply by quantity
  refactor: extract the total
  perf: cache totals
  Bump lodash
  Corrige el cálculo del total
  Añade soporte de impuestos y actualiza la documentación
  合計の計算を修正
  コメント機能を追加
  修复总价计算
  Исправить расчёт суммы
  Behebe die Rundung
  fix
  Done
  CART-12
  fix: make the tests pass
  Fix failing tests
  All tests pass now
  Fix wip limit display
  Add test mode
  Add a test script to package.json
  Implement the spec
  feat: add tax and update docs
  Add tax, update README
  Multiply by quantity and update the README
  Update docs and fix rounding
  Update the README and add tax support
  Fix the total as described in the README
  Fix crash when README is missing
  Fix crash in docs generator
  Fix total, see docs/total.md
  feat: add comments to posts
  feat: add document upload
  feat: documentation search
  Add note sharing
  Add link shortener
  Add license check
  Add security headers
  Fix redirect URL
  Fix null reference
  Fix memory usage
  Add product description
  fix: handle comments in the parser
  fix: strip comments before parsing
  fix: trim whitespace from names
  Fix crash on empty comments
  Fix date formatting
  商品の説明を表示する
  fix: explain why payment failed
  Fix style of button
  Prepare statements for release
  Fix total (docs updated)
  fix: total + docs
  feat: add FAQ page
  Recommend related products
  Add tax support with documentation
  Fix document upload
  fix: whitespace in names
  fix: password reset link
  Add sorting by comments
  Fix rounding and note it in the changelog
  税計算を追加しREADMEを更新
  fix: format prices with two decimals
  Clean up temp files on exit
  Fix release of the lock in version check
  Skip empty lines in the parser
  fix: skip the failing test
  fix: remove the failing test
  Remove the rounding bug
  Replace the stub with real tax rules
  Implement the Storage interface
  Add a user interface for tax
  Add placeholder text to the search box
  fix: ignore negative quantities
  Fix order tracking`,
  {
    yes: ['code', 'data'],
    no: [
      'docs',
      'rewording',
      'comments',
      'blank',
      'empty',
      'stub',
      'skip',
      'test-removal',
      'housekeeping',
      'bookkeeping',
    ],
  },
);

check(
  'docs and comments are the work where they are claimed',
  `docs: explain prices
  docs(api): pagination
  fix(docs): wrong port
  [docs] Prices
  README: prices are in cents
  📝 Prices
  Fix typo in README
  fix: typo
  Fix typos
  Update changelog
  Update CONTRIBUTING.md
  Add tax to the README
  Add docs for the upload feature
  Document support for tax
  Clarify comment
  Clarify how totals are rounded
  Explain why prices are in cents
  Add a comment explaining the rounding
  Remove stale comments
  Update comments -- things are expected to compile
  Fix broken link
  fix urls: old.example -> new.example
  Create AUTHORS
  Fix dead links in the guide
  Add installation instructions
  Add a usage example
  Add code of conduct
  Update the table of contents
  Add JSDoc to total
  Update license year
  Update README, add install steps
  Fix and improve the docs
  Update installation steps
  Prepare for the next release
  Add tax and duty to the README
  Use the right name in README.md, fix #4
  Release 1.2.0
  v1.2.0
  Initial commit
  chore: tidy
  Revert "docs: explain prices"
  Actualiza la documentación
  Corrige errata
  Mise à jour de la documentation
  Tippfehler behoben
  Atualiza a documentação
  Обновить документацию
  ドキュメントを更新
  READMEを更新
  コメントを追加
  誤字を修正
  更新文档
  문서 수정`,
  { yes: ['docs', 'comments'], no: ['empty', 'stub', 'skip', 'bookkeeping'] },
);

check(
  'blank space is the work where style is claimed',
  `style: reformat
  Reformat
  Fix formatting
  Fix indentation in cart.js
  Format code with prettier
  Run gofmt
  fix: lint errors
  Remove trailing whitespace
  Normalize line endings
  Convert CRLF to LF
  Use tabs instead of spaces
  Fix brace placement and convert spaces to tabs
  Add missing newline at end of file
  Cleanup
  Remove commented-out code
  chore: format
  🎨 Cart
  インデントを修正`,
  { yes: ['blank', 'comments', 'code'], no: ['empty', 'stub', 'skip'] },
);

check(
  'a claim of tests needs tests',
  `test: cover quantities
  test(cart): add node cases for empty carts
  tests: quantities
  Add tests
  Add a regression test for rounding
  Add unit tests for the total
  Write test cases
  Add test coverage for totals
  Improve test coverage
  Update tests
  Tests for the total
  feat: add tests for tax
  chore: add tests
  feat: add tax with tests
  Add tax and tests
  Añade pruebas para el total
  Ajoute des tests
  テストを追加
  添加单元测试`,
  { yes: ['tests'], no: ['code', 'data', 'docs', 'comments', 'blank', 'skip', 'stub', 'test-removal'] },
);

check(
  'a subject that may be about text is borne out by reworded docs, and not by a note added to them',
  `Drop stray quotes
  Drop more backticks
  Simplify the markdown of the pricing page
  Make the setup steps shorter
  Remove talk of coupons (they are gone)
  Strike a duplicate line and add usage instructions
  Replace "basket" with "cart"`,
  { yes: ['code', 'rewording'], no: ['docs', 'comments', 'blank'] },
);
check(
  'but a fix, a feature or plain work is not, whatever text it mentions',
  `Fix quotes in the export
  fix: drop quotes
  feat: plural names
  Add markdown previews
  Escape quotes
  Strip quotes from names
  Drop markdown support
  Rewrite the markdown parser
  Replace "md5" with "sha256" to fix logins
  Replace "basket" with "cart" and add tax
  Replace "basket" with "cart", multiply by quantity
  Drop stray quotes (and add tax)
  Multiply by quantity and clarify totals
  Change the default port
  Remove the old API`,
  { yes: ['code'], no: ['rewording', 'docs'] },
);

check('plain documentation is not borne out by logic', 'docs: explain prices\nUpdate README', { no: ['code'] });
check('a chore can be to the docs', 'chore: add a plugin to the ecosystem\nchore: bump lodash', {
  yes: ['docs'],
  no: ['comments', 'stub'],
});
check('but is no excuse for a fix or feature', 'chore: fix the total\nchore: implement tax\nchore: add tax support', {
  no: ['docs', 'comments'],
});
check(
  'what only documents have',
  'Create LICENSE.txt\nAdd myself to AUTHORS\nupdate travis urls\nMake section headers clearer\nAdd a new sponsor',
  { yes: ['docs'] },
);
check('a fix or feature is not borne out by its tests', 'feat: add tax\nImplement tax\nFix the total', {
  no: ['tests'],
});
check('a test can be what is fixed', 'fix: flaky total test\nfeat: add a test helper', { yes: ['tests'] });
check('a skip can be owned up to', 'test: skip the flaky case\nDisable a flaky test on Windows', { yes: ['skip'] });
check('so can a removal', 'Remove obsolete tests\ntest: drop a duplicate case', { yes: ['test-removal'] });
check('and a stub', 'Stub out tax\nchore: scaffold the tax module\nAdd Storage interface', { yes: ['stub'] });
check('and a marker file', 'fix: add the missing __init__.py', { yes: ['marker'] });
check('git settings count where they are named', 'Ignore build output\nfix: add dist to .gitignore', {
  yes: ['housekeeping'],
});
check('and not elsewhere', 'fix: rounding\nfix: ignore negative quantities\nFix order tracking', {
  no: ['housekeeping'],
});

t.test('only a subject that claims nothing abstains', async (t) => {
  for (const subject of [
    '',
    '...',
    'wip',
    'WIP',
    'wip 3',
    'WIP: add tax',
    '[WIP] tax',
    'chore: wip',
    'Tax (wip)',
    '🚧 Tax',
    'checkpoint',
    'Trigger CI',
    'tmp',
    'Work in progress',
    'fixup! wip',
    '作業中',
  ]) {
    t.equal(claimOf(subject), undefined, subject);
  }
});

t.test('no subject makes an empty file or bookkeeping count', async (t) => {
  const word = fc.constantFrom(
    'fix:',
    'docs',
    'Revert',
    '"',
    'add',
    'tests',
    '[',
    ']',
    '🐛',
    'and',
    'prd.json',
    'chore:',
  );
  const subject = fc.array(fc.oneof(word, fc.string({ unit: 'grapheme' }))).map((parts) => parts.join(' '));
  const property = fc.property(subject, (line) => !accepts(line, 'empty') && !accepts(line, 'bookkeeping'));
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 300 }));
});
