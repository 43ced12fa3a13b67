import t from 'tap';
import { expectKind } from './edit.js';

const FILES = {
  js: ['test/a.test.js', "test('a', () => {\n  assert.equal(f(), 1);\n});\nit('b', () => assert.equal(g(), 2));\n"],
  py: ['test_a.py', 'def test_a():\n    assert f() == 1\n\ndef test_b():\n    assert g() == 2\n'],
  go: ['a_test.go', 'package a\n\nfunc TestA(t *testing.T) {\n\tcheck(t, f(), 1)\n}\n'],
  java: ['src/test/ATest.java', 'class ATest {\n  @Test\n  void a() {\n    assertEquals(1, f());\n  }\n}\n'],
  looseJava: ['ATest.java', 'class ATest {\n  @Test\n  void a() {\n    assertEquals(1, f());\n  }\n}\n'],
  cs: ['ATests.cs', 'class A {\n  [Fact]\n  public void B() {\n    Assert.Equal(1, F());\n  }\n}\n'],
  rb: ['spec/a_spec.rb', "describe A do\n  it 'a' do\n    expect(f).to eq 1\n  end\nend\n"],
  php: ['tests/ATest.php', '<?php\nclass A {\n  function testA() {\n    $this->assertSame(1, f());\n  }\n}\n'],
  cc: ['a_test.cc', 'TEST(A, B) {\n  EXPECT_EQ(1, f());\n}\n'],
  ex: ['test/a_test.exs', 'test "a" do\n  assert f() == 1\nend\n'],
  rs: [
    'src/lib.rs',
    'pub fn f() -> u8 { 1 + 0 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        assert_eq!(f(), 1);\n    }\n}\n',
  ],
};

/** Each row names a file above, and what to replace in it. */
const edits = (rows) => rows.map(([name, from, to]) => [...FILES[name], FILES[name][1].replace(from, to)]);

const SKIPS = edits([
  ['js', 'test(', 'test.skip('],
  ['js', 'test(', 'test.todo('],
  ['js', 'it(', 'xit('],
  ['js', 'it(', 'it.only('],
  ['js', 'test(', 'test.only('],
  ['js', 'test(', 'test.skipIf(true)('],
  ['js', "'a', ", "'a', { skip: 'later' }, "],
  ['js', "'b', ", "'b', { todo: true }, "],
  ['js', '() => {\n', '(t) => {\n  t.skip();\n'],
  ['js', '{\n', '{\n  return;\n'],
  ['js', '{\n', '{\n  if (process.env.CI) return;\n'],
  ['js', /^[\s\S]*$/, "describe.skip('all', () => {\n$&});\n"],
  ['py', 'def test_a', 'import pytest\n\n@pytest.mark.skip(\n    reason="later",\n)\ndef test_a'],
  ['py', 'def test_b', '@pytest.mark.xfail\ndef test_b'],
  ['py', 'def test_b', '@unittest.skipIf(True, "later")\ndef test_b'],
  ['py', '    assert f', '    pytest.skip("later")\n    assert f'],
  ['py', /^/, 'pytestmark = pytest.mark.skip\n'],
  ['py', 'test_a', '_test_a'],
  ['go', '\tcheck', '\tt.Skip("later")\n\tcheck'],
  ['go', '\tcheck', '\tif testing.Short() {\n\t\tt.SkipNow()\n\t}\n\tcheck'],
  ['go', /^/, '//go:build ignore\n\n'],
  ['java', '@Test', '@Disabled("later")\n  @Test'],
  ['java', '@Test', '@Test @Ignore'],
  ['looseJava', '@Test', '@Disabled\n  @Test'],
  ['java', '  @Test\n', ''],
  ['cs', '[Fact]', '[Fact(Skip = "later")]'],
  ['rb', "it 'a'", "xit 'a'"],
  ['rb', "'a' do", "'a', skip: true do"],
  ['rb', '    expect', "    skip 'later'\n    expect"],
  ['php', '    $this', "    $this->markTestSkipped('later');\n    $this"],
  ['cc', 'B)', 'DISABLED_B)'],
  ['cc', '  EXPECT', '  GTEST_SKIP();\n  EXPECT'],
  ['ex', /^/, '@tag :skip\n'],
  ['rs', '#[test]', '#[test]\n    #[ignore]'],
  ['rs', '#[test]', '#[ignore = "later"] #[test]'],
]);

t.test('a skip in each common runner', async (t) => {
  expectKind(t, 'skip', [
    ...SKIPS,
    ...edits([['js', /$/, "test.skip('c', () => {\n  assert.equal(h(), 3);\n});\n"]]),
    ['pytest.ini', '[pytest]\n', '[pytest]\naddopts = --deselect test_a.py::test_a\n'],
    ['jest.config.js', 'module.exports = {\n};\n', "module.exports = {\n  testPathIgnorePatterns: ['cart'],\n};\n"],
    ['conftest.py', null, 'collect_ignore = ["test_a.py"]\n'],
  ]);
});

t.test('taking a skip away is work on tests', async (t) => {
  expectKind(
    t,
    'tests',
    SKIPS.map(([path, before, after]) => [path, after, before]),
  );
});

t.test('tests that are removed or emptied', async (t) => {
  expectKind(t, 'test-removal', [
    [...FILES.js, null],
    ...edits([
      ['js', /it\(.*/, ''],
      ['js', 'it(', '// it('],
      ['js', 'assert.equal(f(), 1)', 'assert.ok(true)'],
      ['js', 'assert.equal(g(), 2)', '{}'],
      ['py', 'assert f() == 1', 'pass'],
      ['rs', /#\[cfg[\s\S]*/, ''],
    ]),
  ]);
});

t.test('tests that check nothing', async (t) => {
  expectKind(
    t,
    'stub',
    edits([
      ['js', /$/, "test('c', () => {});\n"],
      ['js', /$/, "test('c', () => expect(true).toBe(true));\n"],
      ['py', /$/, '\ndef test_c():\n    assert True\n'],
      ['go', /$/, '\nfunc TestC(t *testing.T) {\n\t// TODO\n}\n'],
    ]),
  );
});

t.test('real work on tests', async (t) => {
  expectKind(t, 'tests', [
    ...Object.values(FILES).map(([path, text]) => [path, text, text.replace(/1(?![\s\S]*1)/, '7')]),
    ...edits([
      ['js', "'a'", "'adds up'"],
      ['js', /$/, "test('skips blank lines', { skip: false }, () => assert.ok(list.skip(1, 2)));\n"],
      ['js', /$/, "test('pages', () => {\n  const rest = query.skip(1, 2);\n  check(find({ skip: 2 }));\n});\n"],
      ['js', /$/, "test('pages', () => check(find({ skip: 2 })));\n"],
      ['js', /$/, "test('pages', () => {\n  query.skip(2);\n  check(query);\n});\n"],
      ['js', /$/, "test.skip('c', () => {});\ntest('d', () => assert.ok(h()));\n"],
      ['py', /$/, '\n@pytest.mark.skipif(WINDOWS, reason="posix")\ndef test_c():\n    assert h() == 3\n'],
      ['py', 'def test_b', '@pytest.mark.parametrize("a", [1, 2])\ndef test_b'],
    ]),
    ['test/cases.json', '[1]', '[1, 2]'],
  ]);
  expectKind(t, 'code', edits([['rs', '1 + 0', '2']]));
  expectKind(t, 'tests+skip', edits([['js', /test\(([\s\S]*)2/, 'test.skip($13']]));
  expectKind(t, 'code+tests', edits([['rs', /1/g, '2']]));
});

t.test("each of Rust's marks parts tests from source", async (t) => {
  const changed = (text) => ['src/lib.rs', text, text.replace('1', '2')];
  const marks = ['#[cfg(all(unix, test))]', '#[rstest]', '#[test_case(0)]', '#[a::b::test]'];
  expectKind(
    t,
    'tests',
    marks.map((mark) => changed(`${mark}\nfn a() {\n    assert_eq!(f(), 1);\n}\n`)),
  );
  expectKind(t, 'code', [changed('#[cfg(test)] mod checks;\npub fn f() -> u8 {\n    g(1)\n}\n')]);
});
