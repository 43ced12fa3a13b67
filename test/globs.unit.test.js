import fc from 'fast-check';
import picomatch from 'picomatch';
import t from 'tap';
import { gitignoreMatcher, nameMatcher, pathMatcher } from '#src/support/globs.js';
import { holds } from './support/property.js';

t.test('path globs', async (t) => {
  const cases = [
    ['NOTES.md', 'a/b/NOTES.md', true],
    ['.ralph/', '.ralph/x/y', true],
    ['/NOTES.md', 'a/NOTES.md', false],
    ['./test/a.js', 'test/a.js', true],
    ['test/**', 'test/a\nb.js', true],
    ['test/**', 'src/test/a.js', false],
    ['package*.json', 'package-lock.json', true],
    ['*.test.js', '.hidden/a.test.js', true],
    ['test', 'contest/a.js', false],
    ['app/[id].js', 'app/[id].js', true],
    ['*.{test,spec}.js', 'a/b.spec.js', true],
    ['app/(shop)/[id].js', 'app/(shop)/[id].js', true],
  ];
  for (const matcher of [pathMatcher, gitignoreMatcher]) {
    for (const [glob, path, expected] of cases) t.equal(matcher([glob])(path), expected, `${glob} on ${path}`);
    t.equal(matcher([])('a'), false);
  }
});

t.test('the last glob that matches decides', async (t) => {
  const paths = ['test/a.js', 'test/b.js', 'test/deep/b.js'];
  for (const [globs, expected] of [
    ['test/* !test/b.js', 'test/a.js test/deep/b.js'],
    ['test !b.js', 'test/a.js'],
    ['test/** !./test/deep/', 'test/a.js test/b.js'],
    ['!test/b.js test', paths.join(' ')],
    ['*.js !{a,b}.js test/deep', 'test/deep/b.js'],
    ['!test/a.js', ''],
  ]) {
    t.equal(paths.filter(gitignoreMatcher(globs.split(' '))).join(' '), expected, globs);
  }
});

t.test('a name pattern agrees with its regular expression', async (t) => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const agrees = (pattern, name) =>
    nameMatcher([pattern])(name) === new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name);
  t.doesNotThrow(() => fc.assert(fc.property(text('ab*'), text('ab'), agrees), { seed: 1, numRuns: 3000 }));
});

t.test('a list of globs agrees with a glob library', (t) => {
  const name = fc.constantFrom('a', 'b', '.a', 'a.b', 'a+b', 'ab');
  const part = fc.oneof(name, fc.constantFrom('*', 'a*', '*.b', '{a,b}', '{,.}a', '**/a'));
  const joined = (piece, maxLength) => fc.array(piece, { minLength: 1, maxLength }).map((parts) => parts.join('/'));
  const glob = fc.tuple(fc.constantFrom('/', '**/'), joined(part, 2)).map((parts) => parts.join(''));
  return holds(t, [fc.array(glob, { minLength: 1, maxLength: 3 }), joined(name, 4)], (globs, path) => {
    const withContents = globs.flatMap((one) => [one, `${one}/**/*`]).map((one) => one.replace(/^\//, ''));
    return pathMatcher(globs)(path) === picomatch.isMatch(path, withContents, { dot: true });
  });
});
