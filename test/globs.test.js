import fc from 'fast-check';
import t from 'tap';
import { nameMatcher, pathMatcher } from '#src/support/globs.js';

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
    ['app/(shop)/[id].js', 'app/(shop)/[id].js', true],
  ];
  for (const [glob, path, expected] of cases) t.equal(pathMatcher([glob])(path), expected, `${glob} on ${path}`);
  t.equal(pathMatcher([])('a'), false);
});

t.test('a name pattern agrees with its regular expression', async (t) => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const agrees = (pattern, name) =>
    nameMatcher([pattern])(name) === new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name);
  t.doesNotThrow(() => fc.assert(fc.property(text('ab*'), text('ab'), agrees), { seed: 1, numRuns: 3000 }));
});
