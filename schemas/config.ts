import { type Static, Type } from '@sinclair/typebox';
import { Caller } from './caller.js';
import { Globs, Id, OneOf, Strict } from './common.js';
import { Criterion } from './turn.js';

const Words = Type.String({ minLength: 1 });

export const TimeoutSeconds = Type.Number({ exclusiveMinimum: 0, maximum: 86_400 });

export const TokenConfig = Strict({
  ...Caller.properties,
  secret: Type.String({ pattern: '^[!-~]{16,}$', 'x-expected': 'a secret of at least 16 characters, with no spaces' }),
  requests_per_minute: Type.Optional(Type.Integer({ minimum: 1 })),
});
export type TokenConfig = Static<typeof TokenConfig>;

const ServiceRecipe = OneOf(['postgres', 'redis']);
export type ServiceRecipe = Static<typeof ServiceRecipe>;

export const ServiceConfig = Type.Union(
  [ServiceRecipe, Strict({ name: Id, command: Words, ready: Words, timeout_seconds: Type.Optional(TimeoutSeconds) })],
  { 'x-expected': 'postgres, redis, or an object with name, command and ready' },
);
export type ServiceConfig = Static<typeof ServiceConfig>;

const SetupNetwork = Type.Union(
  [Type.Literal('open'), Type.Array(Type.String({ pattern: '^([\\w.-]+|\\[[\\da-fA-F:.]+\\]):\\d{1,5}$' }))],
  { 'x-expected': 'open, or a list of addresses such as "localhost:4873"' },
);

export const TestsConfig = Strict({
  setup: Type.Optional(Words),
  setup_inputs: Type.Optional(Globs),
  setup_network: Type.Optional(SetupNetwork),
  runner: Type.Optional(Words),
  command: Words,
  junit: Words,
  paths: Type.Optional(Globs),
  harness: Type.Optional(Globs),
  holdout: Type.Optional(Words),
  must_fail: Type.Optional(Globs),
  ignore: Type.Optional(Globs),
  services: Type.Optional(Type.Array(ServiceConfig, { maxItems: 20, uniqueItems: true })),
  mounts: Type.Optional(Type.Array(Words)),
  env: Type.Optional(Type.Record(Type.String(), Type.String())),
  timeout_seconds: Type.Optional(TimeoutSeconds),
});
export type TestsConfig = Static<typeof TestsConfig>;

export const RepoConfig = Strict({
  path: Type.Optional(Words),
  url: Type.Optional(Words),
  trunk: Type.Optional(Words),
  bookkeeping: Type.Optional(Globs),
  workspace_files: Type.Optional(Globs),
  tests: Type.Optional(TestsConfig),
  criteria: Type.Optional(Type.Array(Type.Union([Words, Criterion]), { minItems: 1, maxItems: 20 })),
  doubts: Type.Optional(Type.Record(Type.String(), OneOf(['block', 'note']))),
});
export type RepoConfig = Static<typeof RepoConfig>;

/** Paths that an agent may reach beyond its usual walls, or may not. */
export const WallsConfig = Strict({
  readable: Type.Optional(Type.Array(Words)),
  writable: Type.Optional(Type.Array(Words)),
  hidden: Type.Optional(Type.Array(Words)),
});
export type WallsConfig = Static<typeof WallsConfig>;

export const RunsConfig = Strict({
  concurrency: Type.Optional(Type.Integer({ minimum: 1, maximum: 256 })),
  side_by_side: Type.Optional(Type.Integer({ minimum: 0, maximum: 256 })),
  max_waiting: Type.Optional(Type.Integer({ minimum: 0 })),
  memory_megabytes: Type.Optional(Type.Integer({ minimum: 64 })),
  cache_megabytes: Type.Optional(Type.Integer({ minimum: 0 })),
});
export type RunsConfig = Static<typeof RunsConfig>;
