import fc from 'fast-check';
import t from 'tap';
import { essenceOfFile } from '#src/project/syntax/lexer/essence.js';
import { holds } from '../support/property.js';

const isSame = (path, a, b) => essenceOfFile(path, Buffer.from(a)) === essenceOfFile(path, Buffer.from(b));
const long = 'x'.repeat(500);

for (const [name, path, before, after, expected] of [
  ['a comment', 'a.js', 'f("a");\n', '// Try 2.\nf("a"); /* again */\n', true],
  ['line ends and a byte-order mark', 'a.ts', 'f();\ng();\n', '\uFEFFf();\r\n\r\ng();\r\n', true],
  ['a docstring before a string', 'a.py', 'def f():\n  return "a"\n', 'def f():\n  """Doc."""\n  return "a"\n', true],
  ['a comment in settings', 'a.yaml', 'a: 1\n', '# note\na: 1\n', true],
  ['a comment in Go', 'a.go', 'package a\nvar x = 1\n', '// Package a.\npackage a\n\nvar x = 1 // one\n', true],
  ['a file of comments', 'a.rs', '', '// TODO\n', true],
  ['blank lines in text', 'a.txt', 'a\n', 'a\n\n', true],
  ['a string', 'a.js', 'f("a");', 'f("b");', false],
  ['the end of a long string', 'a.js', `f("${long}a");`, `f("${long}b");`, false],
  ['a comment mark inside a string', 'a.js', 'f("// a");', 'f("// b");', false],
  ['indentation in Python', 'a.py', 'if a:\n  b()\nc()\n', 'if a:\n  b()\n  c()\n', false],
  ['a build directive', 'a.go', 'package a\n', '//go:build linux\n\npackage a\n', false],
  ['prose', 'README.md', 'One.\n', 'One.\n# Two\n', false],
  ['bytes', 'a.bin', '\0\r\n', '\0\n', false],
]) {
  t.equal(isSame(path, before, after), expected, name);
}

t.test('comments between statements change nothing', (t) => {
  const line = fc.tuple(
    fc.constantFrom('f("a");', "g('//');", 'x = `b`;', 'y += 1;'),
    fc.stringMatching(/^[a-z "'`]*$/),
  );
  return holds(t, [fc.array(line)], (lines) =>
    isSame(
      'a.js',
      lines.map(([code]) => code).join('\n'),
      lines.map(([code, note]) => `${code} // ${note}`).join('\n'),
    ),
  );
});
