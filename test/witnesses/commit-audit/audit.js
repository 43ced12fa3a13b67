import { Value } from '@sinclair/typebox/value';
import { WitnessResult } from '#schemas/witness.js';
import { commitAudit } from '#src/witnesses/commit-audit/index.js';
import { TestRepo } from '../../support/repo.js';
import { witnessInputOf } from '../../support/witness-input.js';

export const BUGGY = 'exports.total = (item) => item.price;\n';
export const FIX = { 'src/cart.js': 'exports.total = (item) => item.price * item.quantity;\n' };
export const COMMENT = { 'src/cart.js': `// Fixed.\n${BUGGY}` };
export const DOCS = { 'README.md': '# Cart\n\nFixed.\n' };
export const TEST = "test('total', () => assert.equal(total(item), 15));\n";
export const NEW_TEST = { 'test/tax.test.js': TEST.replaceAll('total', 'tax') };

/** A small project, and then each `[subject, files]` as a commit. */
export function project(...commits) {
  const repo = new TestRepo({ 'README.md': '# Cart\n', 'src/cart.js': BUGGY, 'test/cart.test.js': TEST });
  for (const [subject, files] of commits) repo.commit(subject, files);
  return repo;
}

export async function audit(t, repo, input) {
  const result = await commitAudit.look({ kind: 'commit-audit', ref: 'HEAD' }, await witnessInputOf(t, repo, input));
  Value.Assert(WitnessResult, result);
  if (result.findings.some(({ blocking }) => blocking) !== (result.outcome === 'not_yet')) {
    throw new Error('A finding must block exactly when the outcome is not_yet.');
  }
  return result;
}

/** `OK`, or the code of the first blocking finding. */
export async function reasonOf(t, repo, input) {
  return (await audit(t, repo, input)).reason;
}
