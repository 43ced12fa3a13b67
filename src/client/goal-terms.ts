import type { Goal } from '../../schemas/goal.js';
import { digest } from '../support/digest.js';

/** What a goal is judged by. More turns are no change to that. */
export function termsOf({ base, criteria, allow_test_changes, rules }: Goal): string {
  return digest([base, criteria, allow_test_changes, rules]);
}
