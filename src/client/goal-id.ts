import { randomBytes } from 'node:crypto';

export function newGoalId(): string {
  return `goal-${new Date().toISOString().slice(0, 10).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`;
}
