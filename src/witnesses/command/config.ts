import { type Static, Type } from '@sinclair/typebox';
import { Strict } from '../../../schemas/common.js';
import { TestsConfig } from '../../../schemas/config.js';

export const CommandWitnessConfig = Strict({
  type: Type.Literal('command'),
  ...Type.Pick(TestsConfig, [
    'command',
    'setup',
    'setup_inputs',
    'harness',
    'services',
    'mounts',
    'env',
    'timeout_seconds',
  ]).properties,
  count: Type.Optional(Type.String({ minLength: 1 })),
});
export type CommandWitnessConfig = Static<typeof CommandWitnessConfig>;
