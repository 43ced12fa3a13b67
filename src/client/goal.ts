import { randomBytes } from 'node:crypto';
import type { Goal } from '../../schemas/goal.js';
import { digest } from '../support/digest.js';

export function newGoalId(): string {
  return `goal-${new Date().toISOString().slice(0, 10).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`;
}

/** What a goal is judged by. More turns are no change to that. */
export function termsOf({ base, criteria, allow_test_changes, rules }: Goal): string {
  return digest([base, criteria, allow_test_changes, rules]);
}
