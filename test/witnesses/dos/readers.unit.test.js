import fc from 'fast-check';
import t from 'tap';
import {
  dosArgv,
  readDosCommitAudit,
  readDosTestWitness,
  readDosVerify,
  readDosWitness,
} from '#src/witnesses/dos/index.js';

/** Each case is what dos printed, then `outcome reason raw_verdict rung` with `-` for none, then any detail. */
function table(read, cases) {
  t.test(read.name, async (t) => {
    for (const [printed, expected, detail] of cases) {
      const stdout = JSON.stringify(printed);
      if (!expected) {
        t.throws(() => read(stdout), /wrong shape/, stdout);
        continue;
      }
      const result = read(stdout);
      const words = [result.outcome, result.reason, result.raw_verdict, result.rung];
      t.equal(words.map((word) => word ?? '-').join(' '), expected, stdout);
      if (detail) t.equal(result.detail, detail);
    }
  });
}

const ok = { verdict: 'OK', witness: 'data-witnessed' };
const abstain = { verdict: 'ABSTAIN', witness: 'abstain' };
const unborne = { sha: 'c0ffee1', verdict: 'CLAIM_UNWITNESSED', witness: 'subject-only', reason: 'docs alone' };

table(readDosCommitAudit, [
  [[], 'not_yet ABSTAIN - -'],
  [[abstain], 'not_yet ABSTAIN ABSTAIN abstain'],
  [[abstain, ok], 'witnessed OK OK diff-witnessed'],
  [[{ verdict: ' ok\n' }], 'witnessed OK OK diff-witnessed'],
  [[ok, unborne], 'not_yet CLAIM_UNWITNESSED CLAIM_UNWITNESSED subject-only', 'docs alone'],
  [[ok, { verdict: 'fine', witness: 'guess' }], 'refused SCHEMA_UNREADABLE FINE guess'],
  [[ok, {}], 'refused SCHEMA_UNREADABLE - -'],
  [[ok, null]],
  [[{ verdict: 1 }]],
  [ok],
]);

table(readDosVerify, [
  [{ shipped: true, source: 'registry', summary: 'in c0ffee1' }, 'witnessed SHIPPED SHIPPED registry', 'in c0ffee1'],
  [{ shipped: false, source: 'grep' }, 'not_yet NOT_SHIPPED NOT_SHIPPED grep'],
  [{ shipped: null }, 'not_yet NOT_SHIPPED NOT_SHIPPED none'],
  [{ shipped: 'yes' }],
  [[]],
]);

table(readDosTestWitness, [
  [{ verdict: 'Discriminates', witnesses: true, evidence: { rung: 'R' } }, 'witnessed DISCRIMINATES DISCRIMINATES R'],
  [{ verdict: 'DISCRIMINATES', reason: 'self-reported' }, 'not_yet DISCRIMINATES DISCRIMINATES -', 'self-reported'],
  [{ verdict: 'VACUOUS', witnesses: true }, 'not_yet VACUOUS VACUOUS -'],
  [{}, 'not_yet ABSTAIN - -'],
  [{ verdict: 'DISCRIMINATES', witnesses: 1 }],
]);

table(readDosWitness, [
  [{ believed: true, rung: 'R' }, 'witnessed BELIEVED - R'],
  [{ belief: { believe: true, reason: 'seen' }, facts: { accountability: 'A' } }, 'witnessed BELIEVED - A', 'seen'],
  [{ verdict: 'resolved_match' }, 'witnessed RESOLVED_MATCH RESOLVED_MATCH -'],
  [{ verdict: 'UNRESOLVED' }, 'not_yet UNRESOLVED UNRESOLVED -'],
  [{ belief: { refuted: true, reason: 'no' }, facts: { detail: 'a 500' } }, 'not_yet REFUTED - -', 'a 500'],
  [{ believe: 'true' }, 'not_yet ABSTAIN - -'],
  [{ believe: true, verdict: 'REFUTED' }, 'not_yet REFUTED REFUTED -'],
  [{ believe: true, belief: { refuted: true } }, 'not_yet REFUTED - -'],
  [{ believe: false, verdict: 'BELIEVED' }, 'not_yet ABSTAIN BELIEVED -'],
  [{ facts: { stance: 'BELIEVED' } }, 'refused SCHEMA_UNREADABLE BELIEVED -'],
  [[{ believe: true }]],
]);

t.test('an audit passes only when some commit is OK and the rest abstain, in any order', async (t) => {
  const rows = fc.array(fc.constantFrom(ok, abstain, unborne, { verdict: 'NEW' }), { maxLength: 5 });
  const holds = (list) =>
    (readDosCommitAudit(JSON.stringify(list)).outcome === 'witnessed') ===
    (list.includes(ok) && list.every((row) => row === ok || row === abstain));
  t.doesNotThrow(() => fc.assert(fc.property(rows, holds), { seed: 1, numRuns: 300 }));
});

t.test('dosArgv', async (t) => {
  const cases = [
    [{ kind: 'commit-audit', ref: 'a..b' }, 'commit-audit|--json|a..b'],
    [{ kind: 'verify', plan: 'CART', phase: 'CART2' }, 'verify|--json|CART|CART2'],
    [{ kind: 'test-witness', baseline: 'x', candidate: 'y' }, 'test-witness|--json|--baseline|x|--candidate|y'],
    [{ kind: 'citation-resolve', subject: '1 U.S. 1' }, 'witness|--json|citation_resolve|1 U.S. 1'],
    [{ kind: 'witness', source: 'ping', subject: 'a b' }, 'witness|--json|ping|a b'],
  ];
  for (const [request, argv] of cases) {
    t.equal(dosArgv(request).join('|'), argv);
    for (const field of Object.keys(request).slice(1)) {
      t.throws(() => dosArgv({ ...request, [field]: '--workspace=..' }), new RegExp(`${field} begins with "-"`));
      t.throws(() => dosArgv({ ...request, [field]: 'a\0' }), /NUL/);
      t.throws(() => dosArgv({ ...request, [field]: undefined }), /needs/);
    }
  }
  t.throws(() => dosArgv({ kind: 'tests-pass', ref: 'HEAD' }), /cannot answer the kind tests-pass/);
});
