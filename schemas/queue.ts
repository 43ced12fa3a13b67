import { type Static, Type } from '@sinclair/typebox';
import { CommitId, Id, Strict } from './common.js';
import { PendingDecision } from './decision.js';

export const QueuedTurn = Strict({
  ...PendingDecision.properties,
  caller: Type.String({ description: "The token's name." }),
  repo: Id,
  lane: Type.Optional(Id),
  goal: Type.Optional(Id),
  commit: CommitId,
  claimed_done: Type.Boolean({ description: "False where the tests run only for the lane's sake." }),
});
export type QueuedTurn = Static<typeof QueuedTurn>;

export const QueueQuery = Strict({ goal: Type.Optional(Id), lane: Type.Optional(Id) });
export type QueueQuery = Static<typeof QueueQuery>;
