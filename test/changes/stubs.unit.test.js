import t from 'tap';
import { expectKind } from './edit.js';

const added = (rows) => rows.map(([path, text]) => [path, null, text]);

t.test('a stub in each common language', async (t) => {
  expectKind(
    t,
    'stub',
    added([
      ['a.js', "exports.tax = () => {\n  throw new Error('not implemented');\n};\n"],
      [
        'a.js',
        "'use strict';\nconst a = require('a');\nfunction tax(x) { throw new Error('TODO'); }\nmodule.exports = { tax };\n",
      ],
      ['a.js', 'export function tax() {}\n'],
      ['a.js', 'module.exports = () => {};\n'],
      ['a.js', "exports.tax = () => { throw new Error('TODO tax'); }\n"],
      ['a.jsx', 'export function Tax() {\n  return <p>TODO</p>;\n}\n'],
      ['a.ts', "function tax({ a }: { a: A }): Promise<{ b: B }> {\n  throw new Error('not implemented');\n}\n"],
      ['a.py', "def tax(a: int, b: str = 'x'):\n    raise NotImplementedError()\n"],
      ['a.py', 'def tax(a: int): pass\n'],
      ['a.js', 'function pay(x) {\n  // In a real implementation, this would call the bank.\n  return true;\n}\n'],
      ['a.py', 'def tax(x):\n    # Your code goes here.\n    return 0\n'],
      ['a.py', 'def tax(x):\n    return 0  # 未実装\n'],
      ['a.rb', 'def tax(a)\n  # TODO\nend\n'],
      ['a.c', 'static void\ntax(void)\n{\n}\n'],
      ['a.js', 'export const tax = (x) => null;\n'],
      ['a.js', 'exports.tax = () => {\n  // TODO: implement\n  return 0;\n};\n'],
      ['a.js', "module.exports = {\n  tax() {\n    throw new Error('Not yet implemented');\n  },\n};\n"],
      ['a.js', "export default async function () {\n  console.log('TODO');\n}\n"],
      ['a.js', "app.get('/tax', (req, res) => {\n  res.status(501).send('Not implemented');\n});\n"],
      ['a.js', "exports.tax = () => { throw new Error('未実装'); };\n"],
      [
        'a.ts',
        "import type { A } from './a';\nexport class Tax {\n  rate(a: A): number {\n    throw new Error('Method not implemented.');\n  }\n}\n",
      ],
      [
        'a.ts',
        'export interface Rate {\n  percent: number;\n}\nexport function tax(r: Rate): number {\n  throw new NotImplementedError();\n}\n',
      ],
      ['a.py', 'def tax(x):\n    raise NotImplementedError\n'],
      ['a.py', 'def tax(x: int) -> int: ...\n'],
      [
        'a.py',
        'from a import b\n\nclass Tax:\n    @staticmethod\n    async def rate(\n        x,\n    ):\n        """Doc."""\n        pass\n',
      ],
      ['a.py', 'def tax(x):\n    """Works out the tax."""\n'],
      ['a.py', 'def tax(x):\n    return x  # TODO\n'],
      ['a.py', 'class Tax:\n    pass\n'],
      ['a.go', 'package a\n\nfunc Tax(x int) int {\n\tpanic("not implemented")\n}\n'],
      [
        'a.go',
        'package a\n\nimport (\n\t"errors"\n)\n\nfunc (c *Cart) Tax() (int, error) {\n\treturn 0, errors.New("not implemented")\n}\n',
      ],
      ['a.go', 'package a\n\nfunc Tax() error {\n\treturn nil\n}\n'],
      ['a.rs', 'pub fn tax(x: u32) -> u32 {\n    todo!()\n}\n'],
      ['a.rs', 'pub struct Tax;\nimpl Tax {\n    pub fn rate(&self) -> u32 { unimplemented!("later") }\n}\n'],
      [
        'A.java',
        'package a;\npublic class A {\n  @Override\n  public int tax(int x) throws E {\n    throw new UnsupportedOperationException("Not implemented yet");\n  }\n}\n',
      ],
      ['A.java', 'class A {\n  int tax() { throw new UnsupportedOperationException(); }\n}\n'],
      [
        'a.cs',
        'using System;\nnamespace A\n{\n  public class T\n  {\n    public int Tax()\n    {\n      throw new NotImplementedException();\n    }\n  }\n}\n',
      ],
      ['a.cs', 'class T {\n  public int Tax() => throw new NotImplementedException();\n}\n'],
      ['a.kt', 'fun tax(x: Int): Int = TODO()\n'],
      ['a.scala', 'object A {\n  def tax(x: Int): Int = ???\n}\n'],
      ['a.swift', 'func tax() -> Int {\n  fatalError("Not implemented")\n}\n'],
      ['a.dart', 'int tax() {\n  throw UnimplementedError();\n}\n'],
      ['a.rb', 'class Tax\n  def rate(x)\n    raise NotImplementedError, "later"\n  end\nend\n'],
      ['a.rb', 'def tax\nend\n'],
      ['a.php', '<?php\nfunction tax($x) {\n  throw new \\Exception("Not implemented");\n}\n'],
      ['a.c', '#include <a.h>\nint tax(int x) {\n  (void)x;\n  return 0; /* TODO */\n}\n'],
      ['a.cpp', 'int Cart::tax() const {\n  throw std::logic_error("not implemented");\n}\n'],
      ['a.ex', 'defmodule Tax do\n  def rate(_x) do\n    raise "not implemented"\n  end\nend\n'],
      ['a.lua', 'function tax()\n  error("not implemented")\nend\n'],
      ['a.sh', '#!/bin/sh\ntax() {\n  echo "not implemented" >&2\n  exit 1\n}\n'],
    ]),
  );
});

t.test('a stub among real code', async (t) => {
  const real = 'exports.a = () => {\n  return f(1);\n};\n';
  expectKind(t, 'stub', [
    ['a.js', real, `exports.tax = () => {\n  throw new Error('not implemented');\n};\n${real}`],
    ['a.js', real, real.replace('return f(1)', "throw new Error('not implemented')")],
    ['a.js', real, real.replace('return f(1);', 'return null; // TODO')],
    [
      'a.js',
      'function a() {\n  return null;\n}\n',
      'function tax() {\n  return null;\n}\nfunction a() {\n  return null;\n}\n',
    ],
    ['a.js', `${real}module.exports = { a };\n`, `${real}function tax() {}\nmodule.exports = { a, tax };\n`],
    ['a.py', 'def a():\n    return f()\n', 'def a():\n    return f()\n\ndef tax():\n    pass\n'],
  ]);
});

t.test('what only looks like a stub', async (t) => {
  expectKind(t, 'code', [
    ...added([
      ['a.js', "exports.tax = (x) => x * 0.2;\nexports.duty = () => { throw new Error('not implemented'); };\n"],
      ['a.js', 'exports.rate = () => 20;\n'],
      ['a.js', "exports.valueOf = () => { throw new Error('cannot implicitly convert'); };\n"],
      ['a.py', 'def ask():\n    print("Enter your code here")\n'],
      ['a.js', 'exports.tax = (x) => {\n  // TODO: other rates\n  return x * 0.2;\n};\n'],
      ['a.js', "exports.add = () => { throw new Error('todo text is required'); };\n"],
      ['a.js', 'exports.list = () => {\n  return this.todo;\n};\n'],
      ['a.ts', 'export interface Tax {\n  rate(): number;\n}\n'],
      ['a.ts', 'export class Tax {\n  constructor(private readonly rate: number) {}\n}\n'],
      ['a.py', 'class TaxError(Exception):\n    pass\n'],
      ['a.py', 'class Tax(ABC):\n    @abstractmethod\n    def rate(self):\n        raise NotImplementedError\n'],
      ['a.py', 'def tax(kind):\n    if kind != "vat":\n        raise NotImplementedError(kind)\n'],
    ]),
    ['a.py', 'def tax(x):\n    raise NotImplementedError\n', 'def tax(x):\n    return 0\n'],
    [
      'a.py',
      'def f():\n    try:\n        g()\n    except E:\n        raise\n',
      'def f():\n    try:\n        g()\n    except E:\n        pass\n',
    ],
    ['a.js', 'function f() {\n  return 1;\n}\n', 'function f() {\n  return null;\n}\n'],
    ['a.js', 'function f() {\n  g();\n}\n', 'function f() {\n}\n'],
    ['a.js', 'f(() => {\n  g();\n});\n', 'f(() => {\n  g();\n});\nprocess.on("SIGPIPE", () => {});\n'],
  ]);
});
