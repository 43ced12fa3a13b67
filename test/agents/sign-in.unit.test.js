import { existsSync, lstatSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import t from 'tap';
import { keepSignedIn, withRenewal } from '#src/loop/walls/sign-in.js';
import { putFiles, tempDir } from '../support/repo.js';

const signIn = (token, more = {}) => JSON.stringify({ main: { refreshToken: token, url: 'home' }, ...more });
const tokenIn = (text) => JSON.parse(text).main.refreshToken;

t.test('only a new token is taken from the copy', async (t) => {
  t.equal(tokenIn(withRenewal(signIn('old'), signIn('new'))), 'new');
  const useless = [
    signIn('old'),
    signIn(''),
    signIn(null),
    signIn(7),
    signIn('old', { token: 'added' }),
    '{}',
    '{"ma',
    undefined,
  ];
  for (const copy of [...useless, signIn('old').replace('home', 'elsewhere')])
    t.equal(withRenewal(signIn('old'), copy), undefined, String(copy));
  t.equal(withRenewal(signIn('owners'), signIn('new'), signIn('old')), undefined, "the owner's own renewal stands");
});

t.test("whatever the copy holds, the owner's file keeps its shape and its other fields", async (t) => {
  const name = fc.constantFrom('access', 'refresh_token', 'expiresAt', 'url', 'type', '__proto__');
  const leaf = fc.constantFrom('', 'a', 'b', 0, 1, 2, null, true, ['a']);
  const file = fc.dictionary(name, fc.oneof(leaf, fc.dictionary(name, leaf))).map((value) => JSON.stringify(value));
  const withoutTokens = (text) =>
    JSON.stringify(JSON.parse(text), (key, value) =>
      /access|token|expires/.test(key) && typeof value !== 'object' ? typeof value : value,
    );
  const property = fc.property(file, file, (owners, copy) => {
    const renewed = withRenewal(owners, copy) ?? owners;
    return withoutTokens(renewed) === withoutTokens(owners) && withRenewal(renewed, copy) === undefined;
  });
  t.doesNotThrow(() => fc.assert(property, { numRuns: 2000 }));
});

/** An owner's file and two running programs' copies of it. */
function signedIn(t, text = signIn('old')) {
  const dir = tempDir({ 'owner/auth': text, 'one/auth': text, 'two/auth': text });
  const stops = ['one', 'two'].map((name) => keepSignedIn(join(dir, 'owner/auth'), join(dir, name, 'auth')));
  t.teardown(() => stops.map((stop) => stop()));
  return { dir, stop: stops[0], read: (name) => readFileSync(join(dir, name, 'auth'), 'utf8') };
}

t.test('a renewal reaches the owner and another running program', async (t) => {
  const { dir, read, stop } = signedIn(t);
  putFiles(dir, { 'one/auth': signIn('new') });
  while (tokenIn(read('two')) !== 'new') await sleep(20);
  t.equal(tokenIn(read('owner')), 'new');
  t.equal(statSync(join(dir, 'owner/auth')).mode & 0o777, 0o600);
  stop();
  t.notOk(existsSync(join(dir, 'one/auth')), 'no copy stays behind');
});

t.test('a renewal is kept where the owner changed another entry at the same time', async (t) => {
  const { dir, read, stop } = signedIn(t);
  putFiles(dir, { 'one/auth': signIn('new'), 'owner/auth': signIn('old', { other: 1 }) });
  stop();
  t.same(JSON.parse(read('owner')), JSON.parse(signIn('new', { other: 1 })));
});

t.test('an owner who has signed out stays signed out', async (t) => {
  const { dir, stop } = signedIn(t);
  putFiles(dir, { 'one/auth': signIn('new'), 'owner/auth': null });
  stop();
  t.notOk(existsSync(join(dir, 'owner/auth')));
});

t.test("a link that the program leaves is not followed, and the owner's is", async (t) => {
  for (const linked of ['one', 'one/auth']) {
    const { dir, read, stop } = signedIn(t);
    putFiles(dir, { 'other/auth': signIn('other') });
    rmSync(join(dir, linked), { recursive: true });
    symlinkSync(join(dir, linked.replace('one', 'other')), join(dir, linked));
    stop();
    t.same([read('owner'), read('other')].map(tokenIn), ['old', 'other'], linked);
  }
  const dir = tempDir({ owner: signIn('old'), copy: signIn('old') });
  renameSync(join(dir, 'owner'), join(dir, 'dotfile'));
  symlinkSync('dotfile', join(dir, 'owner'));
  const stop = keepSignedIn(join(dir, 'owner'), join(dir, 'copy'));
  putFiles(dir, { copy: signIn('new') });
  stop();
  t.ok(lstatSync(join(dir, 'owner')).isSymbolicLink());
  t.equal(tokenIn(readFileSync(join(dir, 'dotfile'), 'utf8')), 'new');
});
