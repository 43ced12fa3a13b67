// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source text to be judged
import fc from 'fast-check';
import t from 'tap';
import { expectKind, kindOf } from './edit.js';

t.test('comments and docstrings', async (t) => {
  expectKind(t, 'comments', [
    ['a.js', 'f(1);\n', "/**\n * Fixed.\n */\nf(/* one */ 1); // it's done\n"],
    ['a.js', '/*\nold\n*/\nf();\n', '/*\nreturn new Code();\n*/\nf();\n'],
    ['a.js', 'x = /["/*]/;\nf();\n', 'x = /["/*]/; // c\nf();\n'],
    ['a.js', 'x = a / b;\n', 'x = a / b; // c / d\n'],
    ['a.js', 'x = `a${`b`}`;\n', 'x = `a${`b`}`; // c\n'],
    ['a.js', 'f();\n', '// eslint-disable-next-line\n// @ts-ignore\nf();\n'],
    ['a.js', 'f();\n', '// \0\nf();\n'],
    ['a.js', null, '// TODO: tax\n'],
    ['a.tsx', 'x = <p>\n  Hi\n</p>;\n', 'x = <p>\n  {/* fixed */}\n  Hi\n</p>;\n'],
    [
      'a.py',
      'def f():\n    return 1\n',
      '"""Module."""\ndef f():\n    r"""Doc.\n\n    More.\n    """\n# c\n    return 1  # noqa\n',
    ],
    ['a.py', 'x = 1\n', '# coding style is fine\nx = 1\n'],
    ['a.go', 'package a\nvar x = 1\n', '// Package a.\npackage a\n// export the total\nvar x = 1\n'],
    ['doc.go', null, '// Package tax works.\npackage tax\n'],
    ['a.rs', "fn f<'a>(x: &'a str) {}\n", "/// Doc.\nfn f<'a>(x: &'a str) {} /* a /* b */ c */\n"],
    ['a.c', "#include <a.h>\nchar c = '\"';\n", "#include <a.h> // why\nchar c = '\"'; /* quote */\n"],
    ['A.java', 'class A {}\n', '/** Doc. */\nclass A {}\n'],
    ['a.cs', 'var p = @"c:\\";\n', 'var p = @"c:\\"; // c\n'],
    ['a.kt', 'val x = 1\n', '/** Doc. */\nval x = 1\n'],
    ['a.rb', 'x = 1\n', '=begin\nDoc\n=end\nx = 1 # c\n'],
    ['Dockerfile', 'RUN a \\\n  b\n', 'RUN a \\\n  # c\n  b\n'],
    ['ci.yml', 'run: |\n  a\n', 'run: |\n  # c\n  a\n'],
    ['README.md', '# A\n', '# A\n<!-- done -->\n'],
    ['a.php', '<?php\nf();\n', '<?php\n# c\nf(); // d\n'],
    ['a.php', "<p>It's here</p>\n<?php\nf();\n", "<p>It's here</p>\n<?php\nf(); // d\n"],
    ['a.ex', 'def f, do: 1\n', '@doc """\nDoc.\n"""\ndef f, do: 1\n'],
    ['a.lua', 'x = 1\n', '--[[ a\nb ]]\nx = 1 -- c\n'],
    ['a.hs', 'x = 1\n', '-- | Doc\n{- a -}\nx = 1\n'],
    ['a.clj', '(defn f [x] x)\n', ';; c\n(defn f\n  "Doc."\n  [x] x)\n'],
    ['a.pl', 'print $#a;\n', 'print $#a; # c\n=pod\n\nDoc\n\n=cut\n'],
    ['a.sh', 'echo $#\n', "# it's fixed\necho $# # c\n"],
    ['bin/run', '#!/usr/bin/env python3\nf()\n', '#!/usr/bin/env python3\n# c\nf()\n'],
    ['a.sql', 'select 1;\n', '-- c\nselect 1;\n'],
    ['a.yaml', "a: it's\nb: 1\n", "# c\na: it's # d\nb: 1\n"],
    ['a.toml', 'a = 1\n', 'a = 1 # c\n'],
    ['a.ini', 'a=1\n', '; c\na=1\n'],
    ['a.tf', 'a = 1\n', '# c\na = 1\n'],
    ['tsconfig.json', '{}\n', '// c\n{}\n'],
    ['Dockerfile.dev', 'FROM a\n', '# c\nFROM a\n'],
    ['Makefile', 'a:\n\tb\n', '# c\na:\n\tb\n'],
    ['requirements-dev.txt', 'a\n', '# c\na\n'],
    ['a.css', 'a { b: c }\n', '/* c */\na { b: c }\n'],
    ['a.html', '<p>Hi</p>\n', '<!-- c -->\n<p>Hi</p>\n'],
    ['a.vue', '<script>\nf();\n</script>\n', '<script>\n// c\nf();\n</script>\n'],
    ['test/a.test.js', 'f();\n', '// c\nf();\n'],
  ]);
});

t.test('blank space and line ends', async (t) => {
  expectKind(t, 'blank', [
    ['a.js', 'f(a, b);\ng(`x\ny`);\n', '\uFEFFf(a, b);\r\ng(`x\r\ny`);\r\n'],
    ['a.js', 'if(a){f(a,b).g()}', 'if (a) {\n\n  f(\n    a,\n    b\n  )\n    .g()\n}\n'],
    ['a.c', 'int f() {\n}\n', 'int\nf()\n{\n}\n'],
    ['a.py', 'if a:\n  f(a,b)\n', 'if a:\n    f(\n        a, b\n    )  \n\n'],
    ['a.yaml', 'a:\n  b: 1\n', 'a:\n    b:   1\n\n'],
    ['a.json', '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'],
    ['a.css', 'a{b:c}', 'a {\n  b: c\n}\n'],
    ['a.unknown', 'a\nb\n', 'a \r\n\r\nb'],
    ['README.md', '# A\n', '# A\n\n'],
  ]);
  expectKind(t, 'empty', [
    ['tax.js', null, ''],
    ['tax.bin', null, '\n \n'],
    ['tax.go', null, 'package tax\n'],
    ['test/tax.test.js', null, ''],
  ]);
  expectKind(t, 'marker', [['tax/__init__.py', null, '']]);
});

t.test('what only looks like a comment or blank space', async (t) => {
  const rows = [
    ['a.c', '#define MAX 1\n', '#define MAX 2\n'],
    ['a.c', '#define F(x) x\n', '#define F (x) x\n'],
    ['a.c', '#define A\nB\n', '#define A B\n'],
    ['a.c', 'int f() {\n  *p = 1;\n}\n', 'int f() {\n  *p = 2;\n}\n'],
    ['a.c', 'x = a - -b;\n', 'x = a--b;\n'],
    ['a.js', 'u = "http://a/b";\n', 'u = "http://a/c";\n'],
    ['a.js', 'u = "//a /* b */";\n', 'u = "//a /* c */";\n'],
    ['a.js', 's = "a b";\n', 's = "a  b";\n'],
    ['a.js', 's = `\n// a\n`;\n', 's = `\n// b\n`;\n'],
    ['a.js', 'r = /\\/*a/;\n', 'r = /\\/*b/;\n'],
    ['a.js', 'r = /a b/;\n', 'r = /a  b/;\n'],
    ['a.js', 'class A { #a = 1 }\n', 'class A { #a = 2 }\n'],
    ['a.js', 'function f() { return\n  -1 }\n', 'function f() { return -1 }\n'],
    ['a.js', 'f();\ng();\n', '// f();\ng();\n'],
    ['a.js', 'f();\ng();\n', 'g();\nf();\n'],
    ['a.jsx', 'x = <a>https://a/b</a>;\n', 'x = <a>https://a/c</a>;\n'],
    ['a.ts', 'f();\n', '/// <reference types="node" />\nf();\n'],
    ['a.py', 'for a in b:\n    f()\n    g()\n', 'for a in b:\n    f()\ng()\n'],
    ['a.py', 'x = a // 2\n', 'x = a // 3\n'],
    ['a.py', 'q = """\n# a\n"""\n', 'q = """\n# b\n"""\n'],
    ['a.py', 'f(\n    """a"""\n)\n', 'f(\n    """b"""\n)\n'],
    ['a.py', 'x = 1\n', '# -*- coding: latin-1 -*-\nx = 1\n'],
    ['a.go', '//go:build linux\npackage a\n', '//go:build unix\npackage a\n'],
    ['a.go', '/*\nint f() { return 1; }\n*/\nimport "C"\n', '/*\nint f() { return 2; }\n*/\nimport "C"\n'],
    ['a.rs', 'struct A;\n', '#[derive(Clone)]\nstruct A;\n'],
    ['a.rs', 'const A: &str = r#"" // a"#;\n', 'const A: &str = r#"" // b"#;\n'],
    ['a.php', '<?php\n#[Route("/a")]\nf();\n', '<?php\n#[Route("/b")]\nf();\n'],
    ['a.rb', 'x = 1\n', '# frozen_string_literal: true\nx = 1\n'],
    ['a.rb', 's = <<~T\n  # a\nT\n', 's = <<~T\n  # b\nT\n'],
    ['a.hs', 'x = 1\n', '{-# LANGUAGE Strict #-}\nx = 1\n'],
    ['a.sh', '#!/bin/sh\nf\n', '#!/bin/bash\nf\n'],
    ['a.sh', 'a = 1\n', 'a=1\n'],
    ['a.sh', 'echo ${a#b}\n', 'echo ${a#c}\n'],
    ['a.sh', 'cat <<E\n# a\nE\n', 'cat <<E\n# b\nE\n'],
    ['a.sql', 'select 1;\n', 'select /*+ INDEX(a) */ 1;\n'],
    ['a.yaml', 'a:\n  b: 1\nc: 2\n', 'a:\n  b: 1\n  c: 2\n'],
    ['a.yaml', 'a: "x #1"\nb: u#1\n', 'a: "x #1"\nb: u#2\n'],
    ['a.yaml', 'a: |\n  # One\n', 'a: |\n  # Two\n'],
    ['Makefile', 'a:\n    b\n', 'a:\n\tb\n'],
    ['a.css', '#a { color: #fff }\n', '#a { color: #000 }\n'],
    ['a.css', '.a .b {}\n', '.a.b {}\n'],
    ['a.scss', 'a { b: url(//a/b) }\n', 'a { b: url(//a/c) }\n'],
    ['a.unknown', 'a\n', '# b\na\n'],
    ['a.bin', '\0 \n', '\0\n'],
    ['a.js', Buffer.from('s = "\xe9";', 'latin1'), Buffer.from('s = "\xe8";', 'latin1')],
    ['a.dat', Buffer.from('a\xa0', 'latin1'), 'a'],
  ];
  for (const [path, before, after] of rows)
    t.match(kindOf(path, before, after), /^(code|data|wiring)$/, `${path}: ${after}`);
});

t.test('text in code is told from logic', async (t) => {
  expectKind(t, 'data', [['a.js', 'help("teh");\n', 'help("the");\n']]);
  expectKind(t, 'wiring', [['a.py', 'f()\n', 'import os\nf()\n']]);
  expectKind(t, 'code', [['a.js', 'f();\n', null]]);
});

const holds = (t, property) => t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 100 }));
const LINES = [
  'f("// a");',
  'x = /[/*]/;',
  "s = '/*';",
  'if (a) { g(); }',
  'y = `a\n\nb // c`;',
  '/* a\n\nb */',
  '',
  'z = a / b;',
];
const program = fc.array(fc.constantFrom(...LINES), { minLength: 1, maxLength: 200, size: 'max' });

t.test('wherever it is put, a comment is no work and a statement is', async (t) => {
  const insert = (lines, at, line) => lines.toSpliced(at % (lines.length + 1), 0, line).join('\n');
  const kindWith = (lines, at, line) => kindOf('a.js', lines.join('\n'), insert(lines, at, line));
  holds(
    t,
    fc.property(
      program,
      fc.nat(),
      fc.string(),
      (lines, at, text) => kindWith(lines, at, `// c ${text}`) === 'comments',
    ),
  );
  holds(
    t,
    fc.property(program, fc.nat(), (lines, at) => kindWith(lines, at, 'total += 1;') === 'code'),
  );
});

t.test('any text gets an answer, and other line ends are never work', async (t) => {
  const piece = fc.constantFrom(...'"\'`/*#\\{}()<>|-; \na', '"""', '<<E', '<script>', '${', 'a: |\n');
  const path = fc.constantFrom('a.js', 'a.py', 'a.rs', 'a.sh', 'a.yaml', 'a.vue', 'a.rb', 'test/a.js');
  const text = fc.array(piece, { size: 'medium' }).map((pieces) => pieces.join(''));
  holds(
    t,
    fc.property(path, text, (name, lf) => kindOf(name, lf, lf.replaceAll('\n', '\r\n')) === 'blank'),
  );
});
