import { type Static, Type } from '@sinclair/typebox';
import { Id, OneOf, Strict } from './common.js';

export const Role = OneOf(['operator', 'reader', 'agent']);
export type Role = Static<typeof Role>;

const IdPatterns = Type.Array(
  Type.String({
    pattern: '^[A-Za-z0-9._@*-]{1,100}$',
    'x-expected': 'an id, in which * stands for any run of characters',
  }),
);

export const Caller = Strict({
  name: Id,
  role: Role,
  lanes: Type.Optional(IdPatterns),
  repos: Type.Optional(IdPatterns),
  has_key: Type.Optional(
    Type.Boolean({ description: "Only on a service with no tokens: whether the operator's key was sent." }),
  ),
});
export type Caller = Static<typeof Caller>;

export const KeyChallenge = Strict({ challenge: Type.String({ minLength: 16, maxLength: 100 }) });

export const KeyProof = Strict({
  proof: Type.String({
    description: "In hex, the HMAC-SHA256 under the key of the service's port, a space and the challenge.",
  }),
});
export type KeyProof = Static<typeof KeyProof>;
