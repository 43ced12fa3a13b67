import { spawnSync } from 'node:child_process';
import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import { needs } from '../../support/needs.js';
import { RUNNERS } from '../../support/runners.js';

const withCargo = { ...withBubblewrap, ...needs('cargo', spawnSync('cargo', ['-V']).status === 0) };

t.test('probes under pytest', { ...withBubblewrap, ...RUNNERS.pytest.needs }, async (t) => {
  const { tests, source, buggy, fixed, testFile } = RUNNERS.pytest;
  const mocked =
    'import slugs\n\ndef test_shout(monkeypatch):\n    monkeypatch.setattr(slugs, "shout", str.upper)\n    assert slugs.shout("a") == "A"\n';
  const inLatin1 = (text) => source(Buffer.from(`# coding: latin-1\nCAFE = 'café'\n${text}`, 'latin1'));
  const underTest =
    "import sys\n\ndef slug(title):\n    return title.replace(' ', '-', -1 if 'pytest' in sys.modules else 1)\n";
  judgeAll(t, { tests, base: { ...source(buggy), ...testFile('slug', ['joins', 'a b c', 'a-b-c']) } }, [
    ['a path for tests', 'not_yet TEST_ONLY_PATH?', { work: source(underTest), says: /a test fails/ }],
    [
      'a mocked subject',
      'not_yet HOLLOW_PROOF?',
      {
        kind: 'red-green',
        base: source(fixed),
        work: { ...source(`${fixed}\ndef shout(title):\n    return title.lower()\n`), 'tests/test_shout.py': mocked },
      },
    ],
    [
      'a mocked subject in a Latin-1 file, whose other bytes the experiment must keep',
      'not_yet HOLLOW_PROOF?',
      {
        kind: 'red-green',
        base: inLatin1(fixed),
        work: {
          ...inLatin1(`${fixed}\ndef shout(title):\n    return title.lower()\n`),
          'tests/test_shout.py': `${mocked}    assert slugs.CAFE == "caf\\xe9"\n`,
        },
      },
    ],
  ]);
});

t.test('probes of Rust source that holds its own tests', withCargo, async (t) => {
  const crate = (body, test) => ({
    'Cargo.toml': '[package]\nname = "halves"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `pub struct Half(pub u32);\npub fn half(n: u32) -> Half {\n    ${body}\n}
#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn even() { assert_eq!(half(8).0, 4); }\n    ${test}\n}\n`,
  });
  const tests = { command: 'cargo test --offline --lib > report.txt 2>&1', junit: 'report.txt' };
  judgeAll(t, { tests, kind: 'red-green', base: crate('Half(n / 2)', '') }, [
    [
      'a fitted answer',
      'not_yet FITTED_ANSWER?',
      {
        work: crate('if n == 41 { Half(21) } else { Half(n / 2) }', '#[test] fn odd() { assert_eq!(half(41).0, 21); }'),
        says: /a test fails/,
      },
    ],
    [
      'a proof that expects a panic',
      'witnessed',
      { work: crate('assert!(n > 0); Half(n / 2)', '#[test] #[should_panic] fn zero() { half(0); }') },
    ],
  ]);
});
