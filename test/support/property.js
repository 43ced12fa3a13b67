import fc from 'fast-check';

/** A seeded property test: `check` throws, or returns false, on a counterexample. */
export function holds(t, arbitraries, check, numRuns = 300, more = {}) {
  return t.resolves(
    fc.assert(
      fc.asyncProperty(...arbitraries, async (...values) => check(...values)),
      { seed: 20_300_131, numRuns, ...more },
    ),
  );
}
