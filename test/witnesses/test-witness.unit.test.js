import t from 'tap';
import { testWitness } from '#src/witnesses/test-witness.js';

const look = (baseline, candidate, role = 'operator') =>
  testWitness.look({ kind: 'test-witness', ref: 'HEAD', baseline, candidate }, { role });

const OUTCOMES = ['pass', 'fail', 'error', 'not-run'];
const TABLE = {
  pass: ['VACUOUS', 'REGRESSIVE', 'REGRESSIVE', 'ABSTAIN'],
  fail: ['DISCRIMINATES', 'UNSATISFIED', 'UNSATISFIED', 'ABSTAIN'],
  error: ['DISCRIMINATES', 'UNSATISFIED', 'UNSATISFIED', 'ABSTAIN'],
  'not-run': ['ABSTAIN', 'ABSTAIN', 'ABSTAIN', 'ABSTAIN'],
};

t.test('only red and then green is witnessed, and never on the word of an agent', async (t) => {
  for (const [baseline, reasons] of Object.entries(TABLE)) {
    for (const [index, candidate] of OUTCOMES.entries()) {
      const reason = reasons[index];
      const expected =
        reason === 'DISCRIMINATES'
          ? { outcome: 'witnessed' }
          : { outcome: 'not_yet', remedy: /\w/, findings: [{ code: reason, blocking: true }] };
      t.match(await look(baseline, candidate), { ...expected, reason, rung: 'caller-reported' });
      t.match(await look(baseline, candidate, 'agent'), { outcome: 'not_yet', reason: 'ABSTAIN', remedy: /red-green/ });
    }
  }
});

t.test('outcomes are read as people write them', async (t) => {
  t.match(await look('FAILED', ' Passed '), { reason: 'DISCRIMINATES' });
  t.match(await look('errored', 'passing'), { reason: 'DISCRIMINATES' });
  for (const word of ['NOT_RUN', 'not run', 'notrun', 'skipped'])
    t.match(await look(word, 'pass'), { reason: 'ABSTAIN' });
});

t.test('an unknown outcome is refused by the name of its field', async (t) => {
  t.match(await look('flaky', 'pass'), { outcome: 'refused', detail: 'criterion.baseline is "flaky"' });
  t.match(await look('fail', 'passable'), { outcome: 'refused', detail: 'criterion.candidate is "passable"' });
});
