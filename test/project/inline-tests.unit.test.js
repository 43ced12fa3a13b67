import fc from 'fast-check';
import t from 'tap';
import { rustTestModules } from '#src/project/syntax/inline-tests.js';
import { withSyntaxTree } from '#src/project/syntax/parse.js';
import { carryInlineTests, inlineTestsIn, withInlineTestsOf } from '#src/project/trees/carry-inline-tests.js';
import { layoutOf, read } from '../support/layout.js';

const optional = (text, make) => (text ? make(text) : '');

/** Each takes the body of a function, and the texts of its tests, any of which may be empty. */
const FILES = {
  'lib.rs': (body, [crate, doc, unit, bare]) =>
    `${optional(crate, (text) => `//! \`\`\`\n//! ${text}\n//! \`\`\`\n`)}pub struct Größe;
impl Größe {\n    /// Prose.\n${optional(doc, (text) => `    /// \`\`\`\n    /// ${text}\n    /// \`\`\`\n`)}    #[inline]\n    pub fn size() { ${body} }\n}
${optional(unit, (text) => `#[cfg(all(test, unix))]\nmod tests {\n    #[test]\n    fn one() { ${text} }\n}\n`)}mod inner {
${optional(bare, (text) => `    #[tokio::test]\n    async fn two() { ${text} }\n`)}}\n`,
  'slugs.py': (body, [module, method, plain, short]) =>
    `"""Größe 🙂${optional(module, (text) => `\n>>> ${text}\n`)}"""\nfrom __future__ import annotations
class Slug:\n\t@property\n\tdef size(self):\n${optional(method, (text) => `\t\t"""\n\t\t>>> ${text}\n\t\t"""\n`)}\t\t${body}
def nothing():\n    ${plain ? `r'''>>> ${plain}'''` : 'pass'}
def short(): ${optional(short, (text) => `">>> ${text}"; `)}return 1\n`,
  'slug.ts': (body, [block]) =>
    `export function größe(): void { ${body} }\n${optional(block, (text) => `if (import.meta.vitest) { ${text} }\n`)}`,
};

for (const [path, fileOf] of Object.entries(FILES)) {
  t.test(`${path} takes the tests of another version, and keeps its source`, async (t) => {
    const used = path === 'slug.ts' ? 1 : 4;
    const testsOf = (word) =>
      fc.tuple(...[0, 1, 2, 3].map((n) => fc.constantFrom('', `${word}${n}()`, `shared${n}()`)));
    const callsIn = (text) => text.match(/(own|donor|shared|source)\w*\(\)/g).sort();
    const carries = async (own, donor) => {
      const mixed = await withInlineTestsOf(path, fileOf('source()', own), fileOf('other()', donor));
      t.same(callsIn(mixed), ['source()', ...donor.slice(0, used).filter(Boolean)].sort());
      const isBroken = await withSyntaxTree(path, mixed, (root) => root.hasError);
      return !isBroken && (await inlineTestsIn(path, mixed)).length === donor.slice(0, used).filter(Boolean).length;
    };
    await t.resolves(fc.assert(fc.asyncProperty(testsOf('own'), testsOf('donor'), carries), { seed: 9, numRuns: 40 }));
  });
}

t.test("a docstring's prose stays where its examples are the same", async (t) => {
  const usage = (prose) => `"""${prose}\n\n>>> 1\n1\n"""\n`;
  t.equal(await withInlineTestsOf('a.py', usage('new'), usage('old')), usage('new'));
});

t.test('a file that is too long to parse is named', async (t) => {
  const text = FILES['lib.rs']('source()', ['', '', 'own()']);
  const [base, head] = [layoutOf({ 'lib.rs': text }), layoutOf({ 'lib.rs': text + ' '.repeat(500_000) })];
  const carried = await carryInlineTests(head, base, { isSource: () => true, counterparts: new Map(), read });
  t.same(carried, { files: new Map(), unparsed: ['lib.rs'] });
});

t.test('the Rust modules that only tests hold', async (t) => {
  for (const [text, expected] of [
    ['#[cfg(test)]\n#[macro_use]\npub(crate) mod a;\nmod b;', ['a']],
    ['#[cfg(all(feature = "x", test))] mod a;\nmod b;', ['a']],
    ['// #[cfg(test)]\nmod a;\n#[cfg(not(test))]\nmod b;\n#[cfg(test)]\nmod c {\n    mod d;\n}', []],
    ['#![cfg(test)]\nmod a;', ['self']],
    ['#![allow(unused)]\nmod a;', []],
  ]) {
    t.same(rustTestModules(text), expected, text);
  }
});
