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
});
export type Caller = Static<typeof Caller>;
