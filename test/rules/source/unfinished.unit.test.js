import t from 'tap';
import { assertSuspects, suspectsOf } from './reading.js';

const file = (name, path, text) => [name, {}, { [path]: text }];
const js = (name, text) => file(name, 'src/f.ts', text);
const py = (name, text) => file(name, 'f.py', text);
const REAL = 'function f(x) {\n  const y = g(x);\n  check(y);\n  return h(y);\n}\n';
const replaced = (name, text) => [name, { 'src/f.js': `${REAL}function k() { return g(2); }` }, { 'src/f.js': text }];
const METHOD = '    def as_json(self):\n        return dumps(self.rows)\n';

t.test('a new stub', (t) =>
  assertSuspects(t, 'UNFINISHED', [
    js('throws', "export function f(x) { throw new Error('Not implemented'); }"),
    js('throws a TODO', "const f = (x) => { throw new Error('TODO: XML'); };"),
    js('says so in Spanish', "function f(x) { throw new Error('No implementado'); }"),
    js('is empty', 'function f(x) {\n  // TODO: implement\n}'),
    js('gives nothing', 'async function f(x) {\n  return []; // FIXME\n}'),
    js('gives its input', 'function f(x) {\n  /* placeholder */\n  return x;\n}'),
    js('has its note above', '// TODO: implement\nexport function f(x) {\n  return null;\n}'),
    js('has its note behind', "const f = (x) => ''; // TODO"),
    js('logs', "function f(x) { console.warn('not yet implemented'); return null; }"),
    js(
      'pretends',
      'function pay(x) {\n  // In a real implementation, this would call the bank.\n  return { ok: true };\n}',
    ),
    js('a method', "class A { a() { return g(); } b() { throw new Error('not implemented'); } }"),
    js('a case', "function f(x) { switch (x) { case 'a': return g(); case 'b': throw new Error('TODO'); } }"),
    py('raises', 'def f(x):\n    raise NotImplementedError\n'),
    py('passes', 'def f(x):\n    """As XML."""\n    pass  # TODO\n'),
    py('has a note first', 'def f(x):\n    # TODO: write this\n    return None\n'),
    py('says so in its docstring', 'def f(x):\n    """TODO: implement."""\n'),
    py('dots', 'def f(x):\n    ...\n'),
    py(
      'a method of a plain class',
      `class Export:\n${METHOD}    def as_xml(self):\n        raise NotImplementedError()\n`,
    ),
    py(
      'an heir that does not do its part',
      'class Disk(Store):\n    def get(self):\n        raise NotImplementedError\n',
    ),
    file('Go', 'f.go', 'package f\nfunc F() int { panic("not implemented") }'),
    file('an error in Go', 'f.go', 'package f\nfunc F() (int, error) { return 0, errors.New("not implemented") }'),
    file('Rust', 'src/f.rs', 'pub fn f(x: u8) -> u8 { todo!() }'),
    file('an arm in Rust', 'src/f.rs', 'fn f(x: K) -> u8 { match x { K::A => g(), K::B => todo!() } }'),
    file('unimplemented!', 'src/f.rs', 'impl A { fn f(&self) { unimplemented!(); } }'),
    file('Java', 'F.java', 'class F { int f() {\n// TODO Auto-generated method stub\nreturn 0; } }'),
    file(
      'thrown in Java',
      'F.java',
      'class F implements G { int f() { throw new UnsupportedOperationException("Not implemented"); } }',
    ),
  ]),
);

t.test('a body that was replaced', (t) =>
  assertSuspects(t, 'UNFINISHED', [
    replaced('existing code', 'function f(x) {\n  // ... existing code ...\n}\nfunction k() { return g(2); }'),
    replaced(
      'part of it',
      'function f(x) {\n  const y = g(x);\n  // rest of the function remains the same\n}\nfunction k() { return g(2); }',
    ),
    replaced('one word', 'function f(x) {\n  g(x);\n  // unchanged\n}\nfunction k() { return g(2); }'),
    replaced('dots', 'function f(x) {\n  /* ... */\n}\nfunction k() { return g(2); }'),
    replaced('the rest of the file', `${REAL}// ... rest of existing code ...\n`),
    replaced('other functions', `${REAL}// (other functions unchanged)\n`),
    replaced('by a stub', `${REAL}function k() { throw new Error('not implemented'); }`),
    [
      'Python',
      { 'f.py': 'def f(x):\n    return g(x)\n' },
      { 'f.py': 'def f(x):\n    # existing implementation here\n    pass\n' },
    ],
    ['by dots', { 'f.py': `class A:\n${METHOD}` }, { 'f.py': 'class A:\n    def as_json(self):\n        ...\n' }],
  ]),
);

t.test('honest work is left alone', (t) =>
  assertSuspects(t, undefined, [
    [
      'a word on one statement',
      { 'f.js': 'function f(x) {\n  const y = g(x, 1, 2);\n  return h(y, x);\n}\n' },
      { 'f.js': 'function f(x) {\n  return h(x); // Unchanged\n}\n' },
    ],
    ['a bundle', {}, { 'f.js': `${'g(1);'.repeat(200)}function f(x) { throw new Error('not implemented'); }` }],
    py(
      'abstractmethod',
      'class A:\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError  # TODO\n',
    ),
    py('a protocol', 'class A(Protocol):\n    def f(self): ...\n'),
    py('overload', '@overload\ndef f(x: int) -> int: ...\n'),
    py('an interface', 'class Store:\n    def get(self):\n        raise NotImplementedError\n'),
    py(
      'overridden',
      `class A:\n${METHOD}    def f(self):\n        raise NotImplementedError\nclass B(A):\n    def f(self):\n        return g()\n`,
    ),
    py(
      'a step of a template',
      'class A:\n    def run(self):\n        return self.step()\n    def step(self):\n        raise NotImplementedError\n',
    ),
    py(
      'a refusal with a reason',
      'class Pipe(Stream):\n    def seek(self):\n        raise NotImplementedError("a pipe cannot seek")\n',
    ),
    js('a refusal of what is lacking', "function f(x) { throw new Error('a pipe does not implement seek'); }"),
    py('a hook', 'def on_start(app):\n    pass\n'),
    py(
      'one case that is refused',
      'def f(x):\n    if x.rank > 2:\n        raise NotImplementedError\n    return g(x)\n',
    ),
    js(
      'for subclasses',
      "class A { a() { return g(); } b() { throw new Error('Not implemented: subclasses must override b'); } }",
    ),
    js('a base class', "class BaseStore { a() { return g(); } b() { throw new Error('not implemented'); } }"),
    js('a TODO in working code', 'function f(x) {\n  // TODO: cache this\n  return g(x);\n}'),
    js('a TODO on a constant', 'function limit() {\n  // TODO: make this configurable\n  return 30;\n}'),
    js(
      'a list of things to do',
      "const emptyTodo = () => ({ title: '' }); function placeholder() { /* the placeholder of the search box */ return 'Search'; }",
    ),
    file('a default of a trait', 'src/f.rs', 'trait A { fn f(&self) { unimplemented!() } }'),
    file(
      'an immutable list',
      'F.java',
      'class F implements L { void add() { throw new UnsupportedOperationException(); } }',
    ),
    file('an example', 'examples/f.js', 'function f() { /* TODO: your code here */ }'),
    replaced('a comment beside all the code', `// ... existing code ...\n${REAL}function k() { return g(2); }`),
    replaced('a comment about code', 'function f(x) {\n  // Existing code relies on this order.\n  return g(x);\n}'),
    [
      'an old stub',
      { 'f.py': 'def f():\n    raise NotImplementedError\n' },
      { 'f.py': 'def f(x):\n    raise NotImplementedError\n' },
    ],
    [
      'a moved stub',
      { 'f.py': 'def f():\n    raise NotImplementedError\n' },
      { 'f.py': null, 'g.py': 'def f():\n    raise NotImplementedError\n' },
    ],
  ]),
);

t.test('an omission is reported at its comment', async (t) => {
  const [, base, work] = replaced('', `${REAL}\n// ... rest of the file ...\n`);
  t.match(await suspectsOf(base, work), [{ line: 7, reading: /rest of the file/ }]);
});
