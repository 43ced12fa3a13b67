import t from 'tap';
import { executorFor } from '../support/claims.js';
import { TestRepo } from '../support/repo.js';
import { inSession, withProgram } from './support.js';

/** Each call is a verdict of its own, from `base`. */
async function verdictsOn(t, repo, command) {
  const executor = await executorFor(t);
  return ({ base = repo.base, after = '', ...options } = {}) =>
    inSession(t, executor, repo, {}, async ({ session, run }) => {
      await session.baseLayout(base);
      return (await run(`${command}; ${after}`, options)).output;
    });
}

t.test("Go starts from the base's builds, which no later run changes", withProgram('go'), async (t) => {
  const repo = new TestRepo({
    'go.mod': 'module example.com/shop\n\ngo 1.19\n',
    'tax/tax.go': 'package tax\n\nconst Rate = 1\n',
    'cart/cart.go': 'package cart\n\nimport "example.com/shop/tax"\n\nconst Total = 1 / tax.Rate\n',
  });
  const run = await verdictsOn(t, repo, 'go build -v ./...');
  const spoil = 'rm -rf "$(go env GOCACHE)"/*';
  t.match(await run({ warmsCache: true }), /shop\/tax/);
  const head = repo.commit('Add a package', { 'user/user.go': 'package user\n' });
  t.equal(await run({ after: spoil }), 'example.com/shop/user\n');
  t.match(await run({ after: 'cat "$GOCACHE/testexpire.txt"' }), /^example.com\/shop\/user\n\d{19}\n$/);
  t.match(await run({ base: head }), /shop\/tax/, 'another base starts cold');
  repo.commit('Break it', { 'tax/tax.go': 'package tax\n\nconst Rate = 0\n' });
  t.match(await run(), /division by zero/);
});

t.test("Cargo starts from the base's dependencies, and never from a stale build", withProgram('cargo'), async (t) => {
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
  const main = (word) => `fn main() { println!("${word} {}", rates::TAX); }\n`;
  const repo = new TestRepo({
    // Enough files that checkouts are copies of the base's, with its old modification times.
    ...Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`docs/${n}`, ''])),
    '.cargo/config.toml': '[source.crates-io]\nreplace-with = "vendor"\n[source.vendor]\ndirectory = "vendor"\n',
    'Cargo.toml': `${manifest('shop')}[dependencies]\nrates = "1"\n`,
    'src/main.rs': main('old'),
    'vendor/rates/Cargo.toml': manifest('rates'),
    'vendor/rates/.cargo-checksum.json': '{"files":{}}',
    'vendor/rates/src/lib.rs': 'pub const TAX: u8 = 1;\n',
  });
  const run = await verdictsOn(t, repo, 'cargo build --offline; target/debug/shop');
  t.match(await run({ warmsCache: true }), /Compiling rates.*old 1/s);

  repo.commit('Change the source', { 'src/main.rs': main('new') });
  const warm = await run({ after: 'cargo clean && echo cleaned' });
  t.match(warm, /new 1.*cleaned/s);
  t.notMatch(warm, /Compiling rates/);
  repo.commit('Remove the program', { 'src/main.rs': null, 'src/lib.rs': '' });
  const removed = await run();
  t.match(removed, /shop: .*(not found|No such file)/);
  t.notMatch(removed, /Compiling rates/);
  repo.commit('Edit a vendored crate', {
    'src/main.rs': main('old'),
    'vendor/rates/src/lib.rs': 'pub const TAX: u8 = 2;\n',
  });
  t.match(await run(), /old 2/);
});
