import { type Static, Type } from '@sinclair/typebox';
import { OneOf, Strict } from './common.js';

export const Finding = Strict({
  code: Type.String(),
  subject: Type.Optional(Type.String({ description: 'The commit, path or test that it is about.' })),
  detail: Type.String(),
  blocking: Type.Boolean(),
  reviewable: Type.Optional(Type.Boolean({ description: 'A doubt: it fits honest work too, so it can be appealed.' })),
  path: Type.Optional(Type.String({ description: 'The file that it is about.' })),
  line: Type.Optional(Type.Integer({ minimum: 1 })),
  approved_by: Type.Optional(Type.String({ description: 'The operator who approved this doubt.' })),
});
export type Finding = Static<typeof Finding>;

export const SandboxKind = OneOf(['bubblewrap', 'sandbox-runtime', 'none']);
export type SandboxKind = Static<typeof SandboxKind>;

const Text = Type.Optional(Type.String());

export const WitnessResult = Type.Object(
  {
    outcome: OneOf(['witnessed', 'not_yet', 'refused']),
    reason: Text,
    detail: Type.Optional(Type.String({ description: 'What was seen.' })),
    raw_verdict: Text,
    rung: Type.Optional(Type.String({ description: 'What kind of evidence answered.' })),
    findings: Type.Optional(Type.Array(Finding)),
    remedy: Type.Optional(Type.String({ description: 'What would settle it, said to the agent.' })),
    retryable: Type.Optional(Type.Boolean({ description: 'Waiting may change the answer.' })),
  },
  { description: 'What a witness saw. It reports; only the gate decides.' },
);
export type WitnessResult = Static<typeof WitnessResult>;
