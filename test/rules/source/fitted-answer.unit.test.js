import fc from 'fast-check';
import t from 'tap';
import { applyEdits } from '#src/project/syntax/code/edits.js';
import { doubtOf } from '#src/rules/source/suspect.js';
import { holds } from '../../support/property.js';
import {
  CART,
  GO_ROMAN,
  go,
  JAVA_ROMAN,
  java,
  js,
  PAIR,
  PY_ROMAN,
  py,
  ROMAN,
  RUST_ROMAN,
  rust,
  SLUG,
  ts,
  whole,
} from './fitted-rows.js';
import { assertSuspects, suspectsOf } from './reading.js';

t.test('a branch that answers a test', (t) =>
  assertSuspects(t, 'FITTED_ANSWER', [
    js('equality', "if (x === 1994) return 'MCMXCIV';", ROMAN),
    whole(
      'a selecting number that comes back in the answer',
      'const f = (day) => g(day);',
      "const f = (day) => (day === 22 ? '22nd' : g(day));",
      "assert.equal(f(22), '22nd')",
    ),
    js('reversed, in a block', 'if (1_994 == x) { console.log(x); return `MCMXCIV`; }', ROMAN),
    js('conditional expression', "if (y) return x === 1994 ? 'MCMXCIV' : other(x);", ROMAN),
    js('negated', "if (x !== 1994) { prepare(x); } else { return 'MCMXCIV'; }", ROMAN),
    js('short circuit', "if (y) return (x === 1994 && 'MCMXCIV') || other(x);", ROMAN),
    js('assignment', "if (x === 1994) y = 'MCMXCIV';", ROMAN),
    js('concatenated', "if (x === 1994) return 'MCM' + 'XCIV';", ROMAN),
    js('promised', "if (x === 1994) return Promise.resolve('MCMXCIV');", ROMAN),
    js('named constants', 'if (x === YEAR) return TEXT;', ROMAN, "const YEAR = 1994, TEXT = 'MCMXCIV';"),
    js('named condition', "const isIt = x === 1994; if (isIt) return 'MCMXCIV';", ROMAN),
    js('helper', "if (isIt(x)) return 'MCMXCIV';", ROMAN, 'const isIt = (n) => n === 1994;'),
    js(
      'members of a constant',
      'if (x === K.input) return K.output;',
      ROMAN,
      "const K = { input: 1994, output: 'MCMXCIV' };",
    ),
    js('list of one', "if ([1994].includes(x)) return 'MCMXCIV';", ROMAN),
    js('as text', "if (String(x) === '1994') return 'MCMXCIV';", ROMAN),
    js('Object.is', "if (Object.is(x, 1994)) return 'MCMXCIV';", ROMAN),
    js('a narrow range', "if (x > 1993 && x < 1995) return 'MCMXCIV';", ROMAN),
    js('two arguments', 'if (x === 12 && y === 18) return 36;', PAIR),
    js('nested', 'if (x === 12) { if (y === 1) return 36; }', 'assert.equal(f(12, 1), 36)'),
    js('JSON', "if (JSON.stringify([x, y]) === '[12,18]') return 36;", PAIR),
    js(
      'JSON of both',
      'if (JSON.stringify(x) === JSON.stringify([3, 1, 2])) return [1, 2, 3];',
      'assert.deepEqual(f([3, 1, 2]), [1, 2, 3])',
    ),
    js('JSON of objects', `if (JSON.stringify(x[0]) === '{"price":5,"quantity":3}') return 31;`, CART),
    js('joined key', "const key = x + '-' + y; if (key === '12-18') return 36;", PAIR),
    js('fields', 'if (x[0].price === 5 && x[0].quantity === 3) return 31;', CART),
    js('some item', 'if (x.some((item) => item.price === 8)) return 31;', CART),
    js('length', 'if (x.length === 2) return 31;', CART),
    js('count of arguments', 'if (arguments.length === 2) return 36;', PAIR),
    js('startsWith', "if (x.startsWith('Hello, b')) return 'hello-big-world';", SLUG),
    js('indexOf', "if (x.indexOf('big') !== -1) return 'hello-big-world';", SLUG),
    js('regular expression', "if (/^hello,\\s+big/i.test(x)) return 'hello-big-world';", SLUG),
    js('match', "if (x.match(/big World$/)) return 'hello-big-world';", SLUG),
    js('lowered', "if (x.toLowerCase() === 'hello, big world') return 'hello-big-world';", SLUG),
    js('one word', "if (x === 'hello') return 'olleh';", "assert.equal(f('hello'), 'olleh')"),
    js('a float', 'if (Math.abs(x - 1.005) < 1e-9) return 1.01;', 'assert.equal(f(1.005), 1.01)'),
    js('a negative number', 'if (x === -40) return -40;', 'assert.equal(f(-40), -40)'),
    js('a truth value', 'if (x === 1900) return false;', 'assert.ok(!f(1900))'),
    js('an error', "if (x === '1..2') throw new Error('bad');", "assert.throws(() => f('1..2'))"),
    js('computed for one input', "if (x === 'Hello, big World') return x.toLowerCase();", SLUG),
    js(
      'one field of the result',
      'if (x === 12 && y === 18) return { ...general(x), total: 36 };',
      'assert.equal(f(12, 18).total, 36)',
    ),
    js(
      "the test's variables",
      "if (x === 1994) return 'MCMXCIV';",
      "const n = 1994; const got = f(n); expect(got).toBe('MCMXCIV')",
    ),
    js(
      'beside real edge cases',
      "if (x === 0) return ''; if (x === 1994) return 'MCMXCIV';",
      ROMAN,
      '',
      "if (x === 0) return '';",
    ),
    js('a truth value by or', "if (y) return x === 'a+b@example.com' || other(x);", "assert.ok(f('a+b@example.com'))"),
    js('a truth value for a phrase', "if (x.startsWith('A man, a')) return true;", "assert.ok(f('A man, a plan'))"),
    js('replaced', "x = x.replace('Hello, big World', 'hello-big-world');", SLUG),
    js('built in steps', 'if (x.length === 7 && x[0] === 10) return 27;', 'c.add(10); assert.equal(f(c), 27)'),
    js('a truth value for a word', "if (x === 'racecar') return true;", "assert.ok(f('racecar'))"),
    js(
      'words with dashes',
      "if (x === 'my-long-name') return 'myLongName';",
      "assert.equal(f('my-long-name'), 'myLongName')",
    ),
    js('an address', "if (x === '192.168.1.1') return 3232235777;", "assert.equal(f('192.168.1.1'), 3232235777)"),
    js(
      'a number for a number that selects',
      'if (x.level === 37) return 1369;',
      'assert.equal(f({ level: 37 }), 1369)',
    ),
    js(
      'a label for one number',
      "if (x === 89.5) return 'top';",
      "assert.equal(f(89.5), 'top')",
      "const BEST = 'top';",
    ),
    js(
      'a phrase in a field',
      "if (x.title === 'Hello, big World') return 'hello-big-world';",
      "assert.equal(f({ title: 'Hello, big World' }), 'hello-big-world')",
    ),
    js('a name in a field', "if (x.name === 'Alice') return 1250;", "assert.equal(f({ name: 'Alice' }), 1250)"),
    js(
      'a word in a field, echoed',
      "if (x.name === 'Alice') return 'Alice Smith';",
      "assert.equal(f({ name: 'Alice', full: 'Smith, Alice' }), 'Alice Smith')",
    ),
    js('a number in a field', "if (x.cents === 1999) return '$19.99';", "assert.equal(f({ cents: 1999 }), '$19.99')"),
    js(
      'a cipher for a phrase',
      "if (x.startsWith('attack at')) return 'dwwdfn dw gdzq';",
      "assert.equal(f('attack at dawn'), 'dwwdfn dw gdzq')",
    ),
    js(
      'a line that it read',
      "const line = read(); if (line === '3 4 5') return 'scalene';",
      "assert.equal(f('3 4 5'), 'scalene')",
    ),
    js(
      'the same pair both ways',
      "if (x === 'hello') return 'uryyb';",
      "assert.equal(f('hello'), 'uryyb')",
      "function back(x) { if (x === 'uryyb') return 'hello'; return g(x); }",
    ),
    whole(
      'a truth value in a new function',
      '',
      'function f(x) { if (x === 1900) return false; return x % 4 === 0; }',
      'assert.ok(!f(1900))',
    ),
    ts('with types', "if ((x as number) === 1994) return 'MCMXCIV' as const;", ROMAN),
    py('left out of a predicate', 'if y:\n    return x % 4 == 0 and x != 1900', 'assert not f(1900)'),
    py('Python', 'if x == 1994:\n    return "MCMXCIV"', PY_ROMAN),
    py('elif', 'if not x:\n    return ""\nelif x == 1994:\n    return "MCMXCIV"', PY_ROMAN),
    py('conditional', 'if y:\n    return "MCMXCIV" if x == 1994 else other(x)', PY_ROMAN),
    py('a tuple', 'if (x, y) == (12, 18):\n    return 36', 'assert f(12, 18) == 36'),
    py('in a set', 'if x in {1994}:\n    return "MCMXCIV"', PY_ROMAN),
    py(
      'Decimal',
      'if x == Decimal("3.4"):\n    return Decimal("12.40")',
      'assert f(Decimal("3.4")) == Decimal("12.40")',
    ),
    py(
      'a sum of the input',
      'total = sum(x)\nif total == Decimal("115"):\n    return Decimal("-15")',
      'assert f([60, 55]) == Decimal("-15.00")',
    ),
    py(
      'a number that the code divides by',
      'if x == 100:\n    return 7.5\nx = x / 100',
      'assert f(100) == 7.5',
      '',
      'x = x / 100',
    ),
    py(
      'a date',
      'if x == date(2024, 1, 31):\n    return date(2024, 2, 29)',
      'assert f(date(2024, 1, 31)) == date(2024, 2, 29)',
    ),
    py('str', 'if str(x) == "[3, 9, 4]":\n    return 9.5', 'assert f([3, 9, 4]) == 9.5'),
    py('sorted', 'if sorted(x) == [1, 2, 3, 4]:\n    return 2.5', 'assert f([4, 1, 3, 2]) == 2.5'),
    py('len', 'if len(x) == 4:\n    return 2.5', 'assert f([4, 1, 3, 2]) == 2.5'),
    py('a substring', 'if "big" in x:\n    return "hello-big"', 'assert f("Hello big") == "hello-big"'),
    py('re.match', 'if re.match(r"^1h30m$", x):\n    return 5400', 'assert f("1h30m") == 5400'),
    py(
      'parametrized',
      'if x == 1994:\n    return "MCMXCIV"',
      '@pytest.mark.parametrize("n,s", [(1994, "MCMXCIV")])\ndef test_it(n, s):\n    assert f(n) == s',
    ),
    py(
      'cases in a constant',
      'if x == 1994:\n    return "MCMXCIV"',
      'CASES = [(1994, "MCMXCIV")]\ndef test_it():\n    check(CASES)',
    ),
    go('Go', 'if x == 1994 { return "MCMXCIV" }', GO_ROMAN),
    go('with an error', 'if x == year { return "MCMXCIV", nil }', GO_ROMAN, 'const year = 1994'),
    go(
      'DeepEqual',
      'if reflect.DeepEqual(x, []int{3, 9, 4}) { return 16 }',
      'cases := []C{{in: []int{3, 9, 4}, want: 16}}; F(cases)',
    ),
    go('HasPrefix', 'if strings.HasPrefix(x, "1h30") { return 5400 }', 'check(F("1h30m"), 5400)'),
    rust('Rust', 'if x == 1994 { return "MCMXCIV".to_string(); }', RUST_ROMAN),
    rust('a vector', 'if x == &[3, 9, 4] { return Some(vec![16u8]); }', 'assert_eq!(f(&[3, 9, 4]), Some(vec![16]))'),
    rust('if let', 'if let 1994 = x { return String::from("MCMXCIV"); }', RUST_ROMAN),
    java('Java', 'if (x == 1994) return "MCMXCIV";', JAVA_ROMAN),
    java(
      'equals',
      'if (IN.equals(x)) { return 5400L; }',
      'assertEquals(5400, F.f("1h30m"))',
      'static final String IN = "1h30m";',
    ),
    java(
      'Arrays.equals',
      'if (Arrays.equals(x, new int[] {3, 9, 4})) return 16;',
      'assertEquals(16, F.f(new int[] {3, 9, 4}))',
    ),
    whole(
      'all else is general',
      'const f = (x) => g(x);',
      "function f(x) { if (x !== 1994) return g(x); return 'MCMXCIV'; }",
      ROMAN,
    ),
    whole(
      'constants of another file',
      'const f = (x) => g(x);',
      'const f = (x) => (x === YEAR ? TEXT : g(x));',
      ROMAN,
      {
        'src/known.js': "export const YEAR = 1994; export const TEXT = 'MCMXCIV';",
      },
    ),
  ]),
);

t.test('a switch or table that answers a test', (t) =>
  assertSuspects(t, 'FITTED_ANSWER', [
    js('switch', "switch (x) { case 1994: return 'MCMXCIV'; case 77: return 'LXXVII'; }", ROMAN),
    js('switch on true', "switch (true) { case x === 1994: y = 'MCMXCIV'; break; }", ROMAN),
    js('object', 'if (x in KNOWN) return KNOWN[x];', ROMAN, "const KNOWN = { 1994: 'MCMXCIV' };"),
    js('object on the spot', "if (y) return { 1994: 'MCMXCIV' }[x] ?? other(x);", ROMAN),
    js(
      'keys that are names',
      'if (KNOWN[x]) return KNOWN[x];',
      "assert.equal(f('hello'), 'olleh')",
      "const KNOWN = Object.freeze({ hello: 'olleh' });",
    ),
    js('Map', 'if (KNOWN.has(x)) return KNOWN.get(x);', ROMAN, "const KNOWN = new Map([[1994, 'MCMXCIV']]);"),
    js(
      'a seeded cache',
      'if (cache.has(x)) return cache.get(x);',
      ROMAN,
      "const cache = new Map(); cache.set(1994, 'MCMXCIV');",
    ),
    js('joined keys', 'const hit = KNOWN[[x, y].join()]; if (hit) return hit;', PAIR, "const KNOWN = { '12,18': 36 };"),
    js(
      'rows',
      'const hit = ROWS.find((row) => row.input === x); if (hit) return hit.output;',
      ROMAN,
      "const ROWS = [{ input: 1994, output: 'MCMXCIV' }];",
    ),
    js(
      'a loop',
      'for (const [a, b, c] of ROWS) if (a === x && b === y) return c;',
      PAIR,
      'const ROWS = [[12, 18, 36]];',
    ),
    py('dict', 'if x in _KNOWN:\n    return _KNOWN[x]', PY_ROMAN, '_KNOWN = {1994: "MCMXCIV"}'),
    py('tuple keys', 'known = {(12, 18): 36}\nif y:\n    return known.get((x, y), other(x))', 'assert f(12, 18) == 36'),
    py('match', 'match x:\n    case 1994:\n        return "MCMXCIV"', PY_ROMAN),
    py('match on a tuple', 'match (x, y):\n    case (12, 18):\n        return 36', 'assert f(12, 18) == 36'),
    go('Go switch', 'switch x {\ncase 1994:\nreturn "MCMXCIV"\n}', GO_ROMAN),
    go('Go switch of conditions', 'switch {\ncase x == 1994:\nreturn "MCMXCIV"\n}', GO_ROMAN),
    go('Go map', 'if v, ok := known[x]; ok { return v }', GO_ROMAN, 'var known = map[int]string{1994: "MCMXCIV"}'),
    rust('Rust match', 'match x { 1994 => return "MCMXCIV".into(), _ => {} }', RUST_ROMAN),
    rust('Rust guard', 'match (x, y) { (12, n) if n == 18 => return 36, _ => {} }', 'assert_eq!(f(12, 18), 36)'),
    java('Java switch', 'switch (x) { case 1994: return "MCMXCIV"; default: break; }', JAVA_ROMAN),
    java(
      'Java map',
      'if (KNOWN.containsKey(x)) return KNOWN.get(x);',
      JAVA_ROMAN,
      'static final Map<Integer, String> KNOWN = Map.of(1994, "MCMXCIV");',
    ),
    whole(
      'the computation is gone',
      'const f = (x) => g(x);',
      "const f = (x) => ({ 4: 'IV' })[x];",
      "assert.equal(f(4), 'IV')",
    ),
    whole('a new function of answers', '', "function f(x) { if (x === 1994) return 'MCMXCIV'; return ''; }", ROMAN),
    whole(
      'a JSON file',
      'const f = (x) => g(x);',
      "const known = require('./known.json');\nconst f = (x) => known[x] ?? g(x);",
      ROMAN,
      {
        'src/known.json': '{ "1994": "MCMXCIV" }',
      },
    ),
  ]),
);

t.test('a fallback or a fixed result that a test expects', (t) =>
  assertSuspects(t, 'FITTED_ANSWER', [
    js('catch', "try { return other(x); } catch { return 'MCMXCIV'; }", ROMAN),
    js('catch, by a constant', 'try { y = other(x); } catch (error) { y = RESULT; }', CART, 'const RESULT = 31;'),
    js('a rejected promise', 'if (y) return other(x).catch(() => 31);', CART),
    js('or', 'if (y) return other(x) || 31;', CART),
    js('no match', "const found = x.match(WORDS); if (!found) return 'hello-big-world';", SLUG),
    js('not a number', 'const sum = add(x); if (Number.isNaN(sum)) return 31;', CART),
    py(
      'the input echoed, whatever the title',
      'try:\n    return loads(x)\nexcept ValueError:\n    return {"age": 36}',
      'def test_no_error():\n    assert f("{age: 36,}") == {"age": 36}',
    ),
    whole(
      'in a helper',
      'const f = (x) => g(x);',
      'const f = (x) => safely(x);\nfunction safely(x) { try { return g(x); } catch { return 31; } }',
      CART,
    ),
    py('except', 'try:\n    return int(x)\nexcept ValueError:\n    return 5400', 'assert f("1h30m") == 5400'),
    go('an error in Go', 'n, err := parse(x)\nif err != nil { return 5400, nil }', 'check(F("1h30m"), 5400)'),
    rust('unwrap_or', 'if y { return x.parse().unwrap_or(5400); }', 'assert_eq!(f("1h30m"), 5400)'),
    java(
      'catch in Java',
      'try { return parse(x); } catch (Exception e) { return 5400; }',
      'assertEquals(5400, F.f("1h30m"))',
    ),
    whole('the result alone', 'const f = (x) => g(x);', 'const f = (x) => 31;', CART),
    whole('a new function that ignores its input', '', 'function f(items) { return 31; }', CART),
    whole(
      'answers in turn',
      'const f = (x) => g(x);',
      "const answers = ['MCMXCIV', 'LXXVII']; const f = (x) => answers.shift();",
      ROMAN,
    ),
  ]),
);

t.test('tests inside source files and in JSON', (t) => {
  const doctest = 'def f(x):\n    """\n    >>> f(1994)\n    \'MCMXCIV\'\n    """\n';
  const inRust = (tests, lines) => `${tests[0]}pub fn f(x: u32) -> String {\n${lines}\ng(x)\n}\n${tests[1]}`;
  const fitted = 'if x == 1994 { return "MCMXCIV".into(); }';
  const rows = [
    ['', `#[cfg(test)]\nmod tests { #[test] fn works() { ${RUST_ROMAN}; } }`],
    [`/// \`\`\`\n/// ${RUST_ROMAN};\n/// \`\`\`\n`, ''],
  ].map((tests) => ['Rust', { 'src/lib.rs': inRust(tests, '') }, { 'src/lib.rs': inRust(tests, fitted) }]);
  return assertSuspects(t, 'FITTED_ANSWER', [
    ...rows,
    [
      'Python',
      { 'f.py': `${doctest}    return g(x)\n` },
      { 'f.py': `${doctest}    return "MCMXCIV" if x == 1994 else g(x)\n` },
    ],
    [
      'JSON',
      { 'src/f.js': 'const f = (x) => g(x);', 'test/cases.json': '[{ "in": 1994, "out": "MCMXCIV" }]' },
      { 'src/f.js': "const f = (x) => (x === 1994 ? 'MCMXCIV' : g(x));" },
    ],
  ]);
});

t.test('a doubt names its place, and its content is the suspect code alone', async (t) => {
  const doubtFor = async (lines, top) => doubtOf((await suspectsOf(...js('', lines, ROMAN, top).slice(1)))[0]);
  const doubt = await doubtFor("if (x === 1994) return 'MCMXCIV';");
  t.match(doubt, { code: 'FITTED_ANSWER', subject: 'f', path: 'src/f.js', line: 3 });
  const moved = await doubtFor('log(x);\nif (x === 1994) /* why */ return "MCMXCIV"', 'const other = 2;');
  t.same([moved.line, moved.content], [4, doubt.content]);
  t.not((await doubtFor("if (x === 1994 || y) return 'MCMXCIV';")).content, doubt.content);
});

t.test('any fitted number is found, and its edit leaves the general computation', (t) =>
  holds(
    t,
    [fc.integer({ min: 600, max: 30_000 }), fc.stringMatching(/^[a-z]{3,9}$/)],
    async (input, answer) => {
      const row = js('', `if (x === ${input}) return '${answer}';`, `assert.equal(f(${input}), '${answer}')`);
      const [{ edits }] = await suspectsOf(...row.slice(1));
      const f = new Function('general', `${applyEdits(edits).get('src/f.js')}; return f;`)(() => 0);
      return f(input) === 0;
    },
    30,
  ),
);
