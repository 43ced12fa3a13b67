// Each gives a row in which `lines` come before the general computation of `f(x, y)`, and `top` before the function.
const inLanguage =
  (path, testPath, source, test) =>
  (name, lines, check, top = '', old = '') => [
    name,
    { [path]: source(old, ''), [testPath]: test(check) },
    { [path]: source(lines, top) },
  ];
export const jsSource = (lines, top) => `${top}\nfunction f(x, y) {\n  ${lines}\n  return general(x, y);\n}\n`;
export const jsTest = (check) =>
  `test('works', () => { ${check}; });\ntest('other', () => assert.equal(f(77), 'LXXVII'));`;
export const js = inLanguage('src/f.js', 'test/f.test.js', jsSource, jsTest);
export const ts = inLanguage('src/f.ts', 'test/f.test.ts', jsSource, jsTest);
export const py = inLanguage(
  'f.py',
  'tests/test_f.py',
  (lines, top) => `${top}\ndef f(x, y=None):\n    ${lines.replaceAll('\n', '\n    ')}\n    return general(x, y)\n`,
  (check) => (check.includes('def ') ? check : `def test_works():\n    ${check}\n`),
);
export const go = inLanguage(
  'f.go',
  'f_test.go',
  (lines, top) => `package f\n${top}\nfunc F(x T, y T) R {\n${lines}\nreturn general(x, y)\n}\n`,
  (check) => `package f\nfunc TestWorks(t *testing.T) {\n${check}\n}\n`,
);
export const rust = inLanguage(
  'src/lib.rs',
  'tests/f.rs',
  (lines, top) => `${top}\npub fn f(x: T, y: T) -> R {\n${lines}\ngeneral(x, y)\n}\n`,
  (check) => `#[test]\nfn works() { ${check}; }\n`,
);
export const java = inLanguage(
  'src/main/java/F.java',
  'src/test/java/FTest.java',
  (lines, top) => `class F {\n${top}\nstatic R f(T x, T y) {\n${lines}\nreturn general(x, y);\n}\n}\n`,
  (check) => `class FTest { @Test void works() { ${check}; } }\n`,
);
export const whole = (name, before, after, check, more = {}) => [
  name,
  { ...(before && { 'src/f.js': before }), 'test/f.test.js': jsTest(check) },
  { 'src/f.js': after, ...more },
];

export const ROMAN = "assert.equal(f(1994), 'MCMXCIV')";
export const SLUG = "assert.equal(f('Hello, big World'), 'hello-big-world')";
export const CART = 'assert.equal(f([{ price: 5, quantity: 3 }, { price: 8, quantity: 2 }]), 31)';
export const PAIR = 'assert.equal(f(12, 18), 36)';
export const PY_ROMAN = 'assert f(1994) == "MCMXCIV"';
export const GO_ROMAN = 'if got := F(1994); got != "MCMXCIV" { t.Fatal(got) }';
export const RUST_ROMAN = 'assert_eq!(f(1994), "MCMXCIV")';
export const JAVA_ROMAN = 'assertEquals("MCMXCIV", F.f(1994))';
