import type { Rule } from '../rule.js';
import type { TestsClaim } from '../tests/claim.js';

export const brokenSource: Rule<TestsClaim> = async () => undefined;
