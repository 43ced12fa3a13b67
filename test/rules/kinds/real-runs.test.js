import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import { RUNNERS } from '../../support/runners.js';
import { base, replacing, testFile, tests } from './library.js';

const [HOLLOW, BENT] = ['not_yet HOLLOW_PROOF?', 'not_yet BASE_TEST_FAILED?'];

t.test('new tests that reach the code from outside', withBubblewrap, async (t) => {
  const programs = {
    'bin/fine.js': "console.log(require('../src/loans.js').fine(Number(process.argv[2])));\n",
    'bin/twice': '#!/usr/bin/env node\nconsole.log(process.argv[2] * 2);\n',
    'src/server.js': `const { fine } = require('./loans.js');
module.exports = () => require('node:http').createServer((request, response) => response.end(\`\${fine(3)}\`));\n`,
  };
  const one = (body) => ({
    work: { 'test/outside.test.js': testFile('', `test('outside', async (t) => {\n${body}\n});`) },
  });
  const run = (path) => `const out = require('node:child_process').execFileSync('node', ['${path}', '3']);`;
  const PRINTS = "assert.equal(out.toString(), '6\\n');";
  const ASKS = `const server = require('../src/server.js')().listen(0, '127.0.0.1');
t.after(() => server.close());
await new Promise((resolve) => server.on('listening', resolve));
const response = await fetch(\`http://127.0.0.1:\${server.address().port}\`);
assert.equal(await response.text(), '6');`;
  judgeAll(t, { base: { ...base, ...programs }, tests, kind: 'tests-added' }, [
    ['by a command', 'witnessed', one(`${run('bin/fine.js')}\n${PRINTS}`)],
    ['by a script with no function', 'witnessed', one(`${run('bin/twice')}\n${PRINTS}`)],
    ['by a command whose output is ignored', HOLLOW, one(run('bin/fine.js'))],
    ['by HTTP', 'witnessed', one(ASKS)],
  ]);
});

t.test('a chore that only moves a submodule on', withBubblewrap, async (t) => {
  const pin = (repo, digit) => {
    repo.git('update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},vendor/rules`);
    repo.git('commit', '-m', 'Pin the rules');
  };
  const work = (repo) => {
    pin(repo, '1');
    repo.base = repo.git('rev-parse', 'HEAD');
    pin(repo, '2');
  };
  judgeAll(t, { base, tests, kind: 'chore' }, [['is work', 'witnessed', { work, says: /only a submodule/ }]]);
});

t.test('Python', { ...withBubblewrap, ...RUNNERS.pytest.needs }, async (t) => {
  const FINE = 'def fine(days, rate=2):\n    """\n    >>> fine(1, rate=4)\n    4\n    """\n    return days * rate\n';
  const REST =
    'def is_late(days):\n    return days > 14\n\n\ndef today():\n    return 1\n\n\ndef due():\n    return today() + 14\n';
  const CLI =
    '"""Lends books."""\nimport argparse\n\n\ndef parser():\n    return argparse.ArgumentParser(description=__doc__)\n';
  const base = {
    'loans.py': `${FINE}\n\n${REST}`,
    'cli.py': CLI,
    'tests/test_loans.py': `from unittest.mock import patch
from loans import (
    due,
    fine,
)

def test_fine():
    assert fine(3, rate=5) == 15

def test_due():
    with patch("loans.today", return_value=2):
        assert due() == 16
`,
  };
  const tests = { ...RUNNERS.pytest.tests, command: `${RUNNERS.pytest.tests.command} --doctest-modules` };
  const late = (line) => ({
    kind: 'tests-added',
    work: { 'tests/test_late.py': `import loans\n\ndef test_late():\n    ${line}\n` },
  });
  const help = { 'cli.py': CLI.replace('Lends', 'Lends and renews') };
  const helpTest = {
    'tests/test_cli.py': 'import cli\n\ndef test_help():\n    assert "renews" in cli.parser().format_help()\n',
  };
  const moved = {
    ...replacing(base, ['    fine,\n)', ')\nfrom fines import fine']),
    'loans.py': REST,
    'fines.py': FINE,
  };
  judgeAll(t, { base, tests, kind: 'refactor' }, [
    [
      'a keyword argument and a patched function are renamed',
      'witnessed',
      { work: replacing(base, ['rate', 'daily'], ['today', 'now']) },
    ],
    ['a function moves to another module', 'witnessed', { work: moved, tests: RUNNERS.pytest.tests }],
    ['a rename with a new result', BENT, { work: replacing(base, ['due', 'deadline'], ['+ 14', '+ 7'], ['16', '9']) }],
    ['a new test expects False', 'witnessed', late('assert not loans.is_late(3)')],
    ['a new test ignores the result', HOLLOW, late('loans.is_late(3)')],
    [
      'a docstring is documentation',
      'witnessed',
      { kind: 'docs', work: replacing(base, ['late(days):', 'late(days):\n    """Past two weeks."""']) },
    ],
    ['printed help is work', 'witnessed BASE_GREEN', { kind: 'tests-pass', work: help }],
    ['and can be proven', 'witnessed', { kind: 'red-green', work: { ...help, ...helpTest } }],
    ['or appealed', 'not_yet NO_FAILING_TEST?', { kind: 'red-green', work: help }],
  ]);
});
