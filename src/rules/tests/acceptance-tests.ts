import type { Rule } from '../rule.js';
import type { TestsClaim } from '../tests/claim.js';

export const acceptanceTestsKept: Rule<TestsClaim> = async () => undefined;
