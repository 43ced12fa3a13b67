import type { Static } from '@sinclair/typebox';
import { OneOf } from './common.js';

export const TaskKind = OneOf(['behaviour', 'refactor', 'tests', 'docs', 'chore', 'manual'], {
  description: 'It decides which evidence the task needs. A manual task is for the owner.',
});
export type TaskKind = Static<typeof TaskKind>;
