import t from 'tap';
import { tokensOf } from '#src/project/syntax/tokens.js';

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: this is code under test.
for (const [isSame, path, before, after] of [
  [true, 'a.js', 'one(1, 2); // old', '/* new */ one(\r\n  1,\r\n  2);'],
  [true, 'a.jsx', '<p>Some text</p>;', '<p>\n  Some\n  text\n</p>;'],
  [
    true,
    'a.py',
    'def f():\n    """Old."""\n    return ("a" "b")',
    'def f():\n    # New.\n    return ("a"\n        "b")',
  ],
  [true, 'a.rs', '/// Old.\nfn f() {}', '/** New. */\nfn f() {\n}'],
  [true, 'a.go', 'package a\nfunc f() { g() }', 'package a\n\n// New.\nfunc f() {\n\tg()\n}\n'],
  [true, 'a.c', '#define A 1 /* old */\nint a;\n', '#define A 1 // new\nint  a;\n'],
  [true, 'a.css', 'a { color: red }', '/* New. */\na {\n  color: red\n}'],
  [true, 'a.jsx', '<p>\n  <b />\n</p>;', '<p>\n  {/* Fixed. */}\n  <b />\n</p>;'],
  [true, 'a.js', "f([{a:'b'}])", 'f([\n  { a: "b" },\n]);'],
  [true, 'a.py', "f(r'a\\n b')", 'f(r"a\\n b",)'],
  [false, 'a.py', 'f(r"\\n")', 'f("\\n")'],
  [false, 'a.py', 'a = ("b")', 'a = ("b",)'],
  [false, 'a.py', 'if a:\n  b()\nc()', 'if a:\n  b()\n  c()'],
  [false, 'a.sh', "echo '$a'", 'echo "$a"'],
  [true, 'a.rb', 'def f\nend\n[1].each do\nend', 'def f\n  # New.\nend\n[1].each do\n  # New.\nend'],
  [true, 'a.py', 'class A:\n  pass', 'class A:\n  """New."""\n  pass'],
  [false, 'a.js', 'f(a)', 'f("", a)'],
  [false, 'a.js', 'for (;a;) b()', 'for (;;a) b()'],
  [false, 'a.sh', 'a; b', 'a b'],
  [false, 'a.sh', '#!/bin/sh -e\na', '#!/bin/sh\na'],
  [false, 'a.jsx', '<p>image/* {one}</p>; /* */', '<p>image/* {two}</p>; /* */'],
  [false, 'a.tsx', '<p>{one}{two}</p>;', '<p>{one} {two}</p>;'],
  [false, 'a.js', 'f(`${g(`${a}${b}`)}`);', 'f(`${g(`${a} ${b}`)}`);'],
  [false, 'a.py', 'x = f"{a}\\n{b}"', 'x = f"{a}\\n {b}"'],
  [false, 'a.js', 'if (a) /a b/.test(c);', 'if (a) /a  b/.test(c);'],
]) {
  const [was, is] = [await tokensOf(path, before), await tokensOf(path, after)];
  t.equal(was !== undefined && is !== undefined && was === is, isSame, `${path}: ${after}`, { was, is });
}
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: this is code under test.

t.equal(await tokensOf('a.js', 'one(;'), undefined, 'a syntax error settles nothing');
t.type(await tokensOf('a.js', `${'['.repeat(20_000)}${']'.repeat(20_000)};`), 'string', 'depth is no limit');

const docstrings = ['"""[default: 1]"""', '"""[default: 9]"""'];
const [one, nine] = await Promise.all(docstrings.map((text) => tokensOf('a.py', text, { keepsText: true })));
t.not(one, nine, 'a docstring can be kept');
