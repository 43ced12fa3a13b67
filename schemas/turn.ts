import { type Static, type TOptional, type TString, Type } from '@sinclair/typebox';
import { Count, Described, Dollars, Globs, Id, OneOf, Strict } from './common.js';
import { Guard } from './lane.js';

const Field = Type.Optional(Type.String({ maxLength: 10_000 }));

function Plea(description: string): TOptional<TString> {
  return Type.Optional(Type.String({ maxLength: 4000, pattern: '\\S', 'x-expected': 'some words', description }));
}

/** The criteria for which the service runs the repository's tests. All but the first need a base. */
export const TEST_KINDS = [
  'tests-pass',
  'red-green',
  'refactor',
  'tests-added',
  'tests-first',
  'docs',
  'chore',
] as const;
export type TestKind = (typeof TEST_KINDS)[number];

export function isTestKind(kind?: string): kind is TestKind {
  return TEST_KINDS.some((known) => known === kind);
}

export const KINDS = [
  'commit-audit',
  'verify',
  'test-witness',
  'citation-resolve',
  'witness',
  ...TEST_KINDS,
  'metric',
] as const;
export const Kind = OneOf(KINDS);
export type Kind = Static<typeof Kind>;

const details = { plan: Field, phase: Field, source: Field, subject: Field, baseline: Field, candidate: Field };

export const Criterion = Strict(
  {
    // A string, since an unknown kind is the gate's to refuse.
    kind: Type.Optional(Type.String({ maxLength: 100, description: `${KINDS.join(', ')}. Default: commit-audit.` })),
    ref: Field,
    ...details,
  },
  { description: 'What would have to be true for the claim to be believed.' },
);
export type Criterion = Static<typeof Criterion>;

export const Criteria = Type.Array(Criterion, { minItems: 1, maxItems: 20 });

export const Turn = Strict(
  {
    claimed_done: Type.Boolean(),
    claim: Type.Optional(Type.String({ description: "The agent's own words. Never evidence." })),
    appeal: Plea("With a goal and a claim: why the doubts are honest. It asks for a person's review."),
    question: Plea('With a goal and no claim: what a person must answer before the work can go on.'),
    head_ref: Field,
    criterion: Type.Optional(Criterion),
    criteria: Type.Optional(Described(Criteria, 'In place of `criterion`: all must hold, on the same commit.')),
    repo: Type.Optional(Id),
    base_ref: Field,
    allow_test_changes: Type.Optional(Described(Globs, 'With no goal, and from an operator only.')),
    goal: Type.Optional(Id),
    lane: Type.Optional(Id),
    guard: Type.Optional(Guard),
    turn_tokens: Type.Optional(Count),
    turn_dollars: Type.Optional(Dollars),
    slop_units: Type.Optional(Count),
  },
  { description: "One iteration of an agent's loop.", examples: [{ claimed_done: true }] },
);
export type Turn = Static<typeof Turn>;

export const Request = Strict(
  { kind: Kind, ref: Type.String(), ...details, claim: Type.Optional(Type.String()) },
  { description: 'A criterion as a witness gets it: trimmed, with blank fields left out.' },
);
export type Request = Static<typeof Request>;
