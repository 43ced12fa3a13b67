import fc from 'fast-check';
import t from 'tap';
import { importsOf, resolveImport } from '#src/project/syntax/imports.js';
import { layoutOf } from '../support/layout.js';
import { holds } from '../support/property.js';

t.test('the names that a file imports', async (t) => {
  for (const [path, text, expected] of [
    ['a.ts', "import {\n  b,\n} from './b.js';\nimport 'c';\nexport * from \"d\";\nawait import(`e`);", './b.js c d e'],
    ['a.js', "const b = require(\n  './b'\n);\nvi.mock('./c');\nrequire.resolve('d');", './b ./c d'],
    ['a.js', "// require('b')\n/*\nimport 'c';\n*/\nf(\"require('d')\", 'from', 'e', Buffer.from('f'));", ''],
    ['a.vue', "<p>It's here</p>\n<script>\nimport B from './B.vue';\n</script>", './B.vue'],
    ['bin/lint', "#!/usr/bin/env ruby\nrequire_relative '../rules'", '../rules'],
    ['bin/lint', "#!/usr/bin/env node\nrequire('../rules');", '../rules'],
    [
      'a.py',
      'import b.c as d, e\nfrom . import f\nfrom ..g import (\n  h,  # (why)\n  i,\n)',
      'b.c e . .f ..g ..g.h ..g.i',
    ],
    ['a.py', '"""\nimport b\n"""\n# import c\nimportant = 1\n', ''],
    ['a.go', 'package a\nimport "b"\nimport (\n\tc "d/e" // why\n)\nfunc f() string {\n\treturn "g"\n}', 'b d/e'],
    ['A.java', 'import b.C;\nimport static d.E.f;\nimport static g.H.*;\nimport i.*;', 'b.C d.E g.H i'],
    ['a.rs', 'pub mod b;\nmod c {}\nuse crate::{d,e};', 'b crate::{d,e}'],
    ['a.rb', "require 'b'\nrequire_relative \"../c\"\n# require 'd'", 'b ../c'],
  ]) {
    t.equal(importsOf(path, text).join(' '), expected, text);
  }
});

t.test('the file that a name loads', async (t) => {
  const paths = 'index.js src/cart.ts src/ui/index.tsx src/rates.json shop/__init__.py shop/tax.py pkg/cart/total.go';
  const layout = layoutOf(Object.fromEntries(paths.split(' ').map((path) => [path, 'x'])));
  for (const [from, name, expected] of [
    ['test/a.js', '..', 'index.js'],
    ['test/a.ts', '../src/cart.js', 'src/cart.ts'],
    ['test/a.ts', '@/cart', 'src/cart.ts'],
    ['src/a.ts', './ui', 'src/ui/index.tsx'],
    ['src/a.js', './rates', 'src/rates.json'],
    ['src/a.js', './gone.js', undefined],
    ['src/a.js', 'cart', undefined],
    ['shop/a.py', '.tax', 'shop/tax.py'],
    ['tests/a.py', 'shop', 'shop/__init__.py'],
    ['tests/a.py', 'shop.gone', undefined],
    ['main.go', 'example.com/shop/pkg/cart', 'pkg/cart/total.go'],
  ]) {
    t.equal(resolveImport(layout, from, name), expected, `${name} in ${from}`);
  }
});

t.test('an import counts in code, and not in a comment or a string', (t) => {
  const wrappers = [(code) => code, (code) => `// ${code}`, (code) => `/*\n${code}\n*/`, (code) => `f(\`\n${code}\`);`];
  return holds(t, [fc.array(fc.nat(wrappers.length - 1))], (choices) => {
    const text = choices.map((choice, at) => wrappers[choice](`require('./m${at}');`)).join('\n');
    return importsOf('a.js', text).join() === choices.flatMap((choice, at) => (choice ? [] : `./m${at}`)).join();
  });
});
