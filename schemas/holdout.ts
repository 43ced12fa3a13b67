import { type Static, Type } from '@sinclair/typebox';
import { Id, OneOf, Strict } from './common.js';

export const MAX_HOLDOUT_FILES = 200;
export const MAX_HOLDOUT_BYTES = 512 * 1024;

export const Holdout = Type.Record(Type.String(), Type.String(), {
  description: "Held-out tests: each file's text, by its path in the checkout. At most 200 files and 512 KiB.",
});
export type Holdout = Static<typeof Holdout>;

export const HoldoutFeedback = OneOf(['count', 'names'], {
  description: 'What the agent hears of held-out tests that fail. Default: count.',
});
export type HoldoutFeedback = Static<typeof HoldoutFeedback>;

export const StoredHoldout = Strict({ holdout: Holdout });
export type StoredHoldout = Static<typeof StoredHoldout>;

export const HoldoutTrialSpec = Strict({
  repo: Type.Optional(Id),
  base: Type.Optional(Type.String({ maxLength: 1000, description: 'Default: the head now.' })),
  holdout: Holdout,
  must_pass: Type.Optional(Type.Boolean({ description: 'True, as for a refactor: they are usable only if all pass.' })),
});
export type HoldoutTrialSpec = Static<typeof HoldoutTrialSpec>;

export const HoldoutTrial = Strict({
  usable: Type.Boolean({
    description: 'The test command picks them up, and one fails at the base, or with `must_pass` none.',
  }),
  detail: Type.String(),
  failing: Type.Array(Type.String()),
  passing: Type.Array(Type.String()),
  unloaded: Type.Optional(Type.Literal(true, { description: 'They fail by not loading or not building.' })),
});
export type HoldoutTrial = Static<typeof HoldoutTrial>;
