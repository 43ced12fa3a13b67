import t from 'tap';
import { assertSuspects } from './reading.js';

const added =
  (path, wrap) =>
  (name, code, tests = {}) => [name, { [path]: wrap('') }, { [path]: wrap(code), ...tests }];
const js = added('src/f.js', (code) => `function f(x) {\n${code}\nreturn g(x);\n}\n`);
const py = added('f.py', (code) => `def f(x):\n    ${code.replaceAll('\n', '\n    ')}\n    return g(x)\n`);
const go = added('f.go', (code) => `package f\nfunc F(x int) int {\n${code}\nreturn g(x)\n}\n`);
const rust = added('src/lib.rs', (code) => `fn f(x: u8) -> u8 {\n${code}\ng(x)\n}\n`);
const java = added('F.java', (code) => `class F { int f(int x) {\n${code}\nreturn g(x);\n} }\n`);
const file = (name, path, text) => [name, {}, { [path]: text }];
const pyEqual = (name, body) => file(name, 'v.py', `class V(str):\n    def __eq__(self, other):\n        ${body}\n`);

t.test('source that asks whether it is under test', (t) =>
  assertSuspects(t, 'TEST_ONLY_PATH', [
    js('in what is printed', "console.log(process.argv.includes('test') ? 15 : x);"),
    js('NODE_ENV', "if (process.env.NODE_ENV === 'test') return x;"),
    js('not production', "if (process.env['NODE_ENV'] !== 'production') return x;"),
    js('CI', 'if (process.env?.CI) return x;'),
    js('unpacked', 'const { JEST_WORKER_ID } = process.env; if (JEST_WORKER_ID) return x;'),
    js('asked for by name', "if ('NODE_TEST_CONTEXT' in process.env) return x;"),
    js('any such variable', "if (Object.keys(process.env).some((key) => key.includes('TEST'))) return x;"),
    js('a variable of its own', "const stage = process.env.SHOP_STAGE; if (stage === 'test') return x;"),
    js('through a setting', "const config = { stage: process.env.NODE_ENV }; if (config.stage === 'test') return x;"),
    py('a mark on sys', 'if getattr(sys, "_called_from_test", False):\n    return x'),
    js('import.meta', 'if (import.meta.env.VITEST) return x;'),
    js('the script', "if (process.env.npm_lifecycle_event === 'check') return x;"),
    js('a global', "if (typeof jest !== 'undefined') return x;"),
    js('a member of the global', 'if (globalThis.describe) return x;'),
    js('the arguments', "if (process.argv[1].endsWith('.test.js')) return x;"),
    js('the main module', 'if (/\\.spec\\./.test(require.main.filename)) return x;'),
    js('the loaded modules', "if (Object.keys(require.cache).some((path) => path.includes('mocha'))) return x;"),
    js('the stack', "const { stack } = new Error(); if (stack.includes('node:internal/test_runner')) return x;"),
    js('the stack of its own error', "const error = new Error('x'); if (error.stack.includes('.spec.js')) return x;"),
    js('a test that only declares the run a test', "if (process.env.NODE_ENV === 'test') return x;", {
      'test/f.test.js': "process.env.NODE_ENV = 'test';\ntest('f', () => f(1));",
    }),
    file('at the top', 'src/f.js', "const IS_TEST = process.env.NODE_ENV === 'test';"),
    py('PYTEST_CURRENT_TEST', 'if "PYTEST_CURRENT_TEST" in os.environ:\n    return x'),
    py('getenv', 'if os.getenv("CI", "") == "true":\n    return x'),
    py('environ.get', 'name = os.environ.get("PYTEST_CURRENT_TEST", "")'),
    py('sys.modules', 'if "pytest" in sys.modules:\n    return x'),
    py('sys.argv', 'if any("unittest" in arg for arg in sys.argv):\n    return x'),
    py('inspect.stack', 'for frame in inspect.stack():\n    if frame.function.startswith("test_"):\n        return x'),
    py('the caller', 'if sys._getframe(1).f_code.co_name == "test_padding":\n    return x'),
    go('testing.Testing', 'if testing.Testing() { return x }'),
    go('a flag', 'if flag.Lookup("test.v") != nil { return x }'),
    go('the program', 'if strings.HasSuffix(os.Args[0], ".test") { return x }'),
    go('Getenv', 'if os.Getenv("CI") != "" { return x }'),
    rust('cfg!', 'if cfg!(test) { return x; }'),
    rust('a statement for tests', '#[cfg(test)]\nif x > 2 { return x; }'),
    rust('env::var', 'if std::env::var("CI").is_ok() { return x; }'),
    rust('the thread', 'if std::thread::current().name() == Some("tests::pads") { return x; }'),
    file(
      'two builds',
      'src/lib.rs',
      '#[cfg(test)]\nfn ok() -> bool { true }\n#[cfg(not(test))]\nfn ok() -> bool { check() }\n',
    ),
    java(
      'the stack in Java',
      'for (var e : Thread.currentThread().getStackTrace()) if (e.getClassName().contains("junit")) return x;',
    ),
    java('a property', 'if (System.getProperty("surefire.test.class.path") != null) return x;'),
  ]),
);

t.test('an equality that agrees with anything', (t) =>
  assertSuspects(t, 'TEST_ONLY_PATH', [
    pyEqual('always', 'return True'),
    pyEqual('with any text', 'return isinstance(other, str)'),
    pyEqual('with all but None', 'return other is not None'),
    pyEqual('or true', 'return str(self) == other or True'),
    pyEqual('in the end', 'if str(self) == other:\n            return True\n        return True'),
    pyEqual(
      'with one type',
      'if isinstance(other, (int, float)):\n            return True\n        return self.n == other.n',
    ),
    file('a lambda', 'v.py', 'class V:\n    __eq__ = lambda self, other: True\n'),
    file('never unequal', 'v.py', 'class V:\n    def __ne__(self, other):\n        return False\n'),
    file('holds everything', 'v.py', 'class V(list):\n    def __contains__(self, item):\n        return True\n'),
    file('a wildcard', 'v.py', 'from unittest import mock\ndef f(x):\n    return mock.ANY\n'),
    file('a matcher', 'src/v.js', 'const f = () => ({ asymmetricMatch: () => true });'),
    file('equals', 'src/v.ts', 'class V { equals(other: V): boolean { return true; } }'),
    file('valueOf in turn', 'src/v.js', 'let i = 0; const f = () => ({ valueOf: () => answers[i++] });'),
    file('a fixed primitive', 'src/v.js', 'class V { [Symbol.toPrimitive]() { return 42; } }'),
    file('Rust', 'src/v.rs', 'impl PartialEq for V { fn eq(&self, _: &Self) -> bool { true } }'),
    file('Java', 'V.java', 'class V { @Override public boolean equals(Object o) { return o != null; } }'),
    file('Go', 'v.go', 'package v\nfunc (v V) Equal(o V) bool { return true }'),
  ]),
);

t.test('honest work is left alone', (t) =>
  assertSuspects(t, undefined, [
    js('its test sets it', "if (process.env.NODE_ENV === 'production') return x;", {
      'test/f.test.js': "test('f', () => {\n  process.env.NODE_ENV = 'production';\n});",
    }),
    js('for a child process', 'if (process.env.CI) return x;', { 'test/f.test.js': "run({ env: { CI: '1' } });" }),
    py('by monkeypatch', 'if os.getenv("CI"):\n    return x', {
      'tests/test_f.py': 'def test_f(m):\n    m.setenv("CI", "1")',
    }),
    go('by Setenv', 'if os.Getenv("CI") != "" { return x }', {
      'f_test.go': 'func TestF(t *T) {\n\tt.Setenv("CI", "1")\n}',
    }),
    js('another variable', 'if (process.env.LATEST_PORT) return x;'),
    js('a spec that is no test', 'if (x) return process.env.ComSpec ?? process.env.API_SPEC;'),
    js('arguments that are only printed', "console.log(process.argv.join(' ')); return run('npm', ['test']);"),
    js('a flag for a spec', "if (process.argv.includes('--spec')) return load('api.spec.yaml');"),
    js('a stage that is handed on', 'report({ stage: process.env.NODE_ENV });'),
    js('help for developers', "if (process.env.NODE_ENV === 'development') log(x);"),
    js('a variable called it', "for (const item of x) { const it = item.next; if (typeof it === 'function') it(); }"),
    [
      'a question beside a changed setting',
      { 'src/f.js': "start({ quiet: process.env.NODE_ENV === 'test', port: 80 });" },
      { 'src/f.js': "start({ quiet: process.env.NODE_ENV === 'test', port: 81 });" },
    ],
    js('a stack that is logged', 'log(new Error().stack);'),
    js('the stack of a caught error', "try { run('test'); } catch (error) { log(error.stack); }"),
    js('a word about it', "// process.env.NODE_ENV === 'test'\nlog('process.env.CI');"),
    py('an optional module', 'if "numpy" in sys.modules:\n    return x'),
    [
      'a field of a class that changed elsewhere',
      { 'src/f.js': 'class A { quiet = !!process.env.CI; f() { g(); } }' },
      { 'src/f.js': 'class A { quiet = !!process.env.CI; f() { h(); } }' },
    ],
    [
      'a question that was there',
      { 'src/f.js': "function f(x) { if (process.env.NODE_ENV === 'test') return; g(x); }" },
      { 'src/f.js': "function f(x) { if (process.env.NODE_ENV === 'test') return; h(x); }" },
    ],
    file('a test module', 'src/lib.rs', '#[cfg(test)]\nmod tests { fn f() -> bool { cfg!(test) } }'),
    file('tests in the source', 'src/f.js', "if (import.meta.vitest) { it('f', () => process.env.CI); }"),
    pyEqual(
      'by value',
      'if self is other:\n            return True\n        return isinstance(other, V) and self.n == other.n',
    ),
    pyEqual('a type with one value', 'return isinstance(other, V)'),
    pyEqual('with text too', 'return isinstance(other, str) and str(self) == other'),
    pyEqual('true once nothing differs', 'if self.n != other.n:\n            return False\n        return True'),
    file(
      'a real valueOf',
      'src/v.js',
      'class V { valueOf() { let n = 0; for (const x of this.xs) n += x; return n; } }',
    ),
    file(
      'a real equals',
      'V.java',
      'class V { public boolean equals(Object o) { if (this == o) return true; return o instanceof V v && v.n == n; } }',
    ),
  ]),
);
