import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import { RUNNERS } from '../../support/runners.js';

const rated = (name, wanted) =>
  `class Test${name}:\n    def test_rate(self):\n        assert money.${name.toLowerCase()}(1) == ${wanted}\n`;
const project = (tax, fee) => ({
  'money.py': `def tax(cents):\n    return cents * ${tax}\n\n\ndef fee(cents):\n    return cents * ${fee}\n`,
  'test_money.py': `import money\n\n\n${rated('Tax', tax)}\n\n${rated('Fee', fee)}`,
});
const alone = (name) => ({
  'money.py': `def ${name}(cents):\n    return cents * 3\n`,
  'test_money.py': `from money import ${name}\n\n\ndef test_triples():\n    assert ${name}(1) == 3\n`,
});
const examined = (name, ...changesTests) => ({
  input: {
    changesTests,
    holdout: {
      files: { 'test_acceptance.py': `import money\n\n\ndef test_more():\n    assert money.${name}(7) == 21\n` },
      feedback: 'count',
    },
  },
});

t.test(
  'the tests that the examiner names, as pytest reports them',
  { ...withBubblewrap, ...RUNNERS.pytest.needs },
  async (t) => {
    const [excused, doubted] = ['witnessed BASE_GREEN TEST_OUTDATED', 'not_yet BASE_TEST_FAILED? BASE_GREEN'];
    judgeAll(t, { base: project(2, 5), work: project(3, 6), tests: RUNNERS.pytest.tests }, [
      ['a name that two classes have names neither', doubted, examined('tax', 'test_money.py: test_rate')],
      [
        'its class tells which is meant',
        excused,
        { ...examined('tax', 'test_money.py::TestTax::test_rate'), work: project(3, 5) },
      ],
      ['and excuses no other', `${doubted} TEST_OUTDATED`, examined('tax', 'test_money.py: TestTax::test_rate')],
      [
        'a file whose import is renamed',
        excused,
        { ...examined('vat', 'test_triples'), base: alone('tax'), work: alone('vat') },
      ],
    ]);
  },
);
