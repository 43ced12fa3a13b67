import { changedSource } from '../source/changed-source.js';
import { startHollowProof } from '../source/hollow-proof.js';
import { likelyProof } from './red-green.js';
import type { Trees } from './trees.js';
import type { Trial } from './trial.js';

/** Begins the work that a true claim will need, the long runs first, and waits for none of it. */
export async function startAhead(trial: Trial, trees: Trees, needsProof: boolean): Promise<void> {
  void trial.runs.startAhead(await trees.oldTests());
  void trial.runs.startAhead(trees.atBase());
  // A failure here is met again by whoever asks for the same work.
  startProbes(trial, trees, needsProof).catch(() => {});
}

async function startProbes(trial: Trial, trees: Trees, needsProof: boolean): Promise<void> {
  const [change, proof] = await Promise.all([changedSource(trees), needsProof ? likelyProof(trial, trees) : []]);
  await startHollowProof(change, { trial, trees, proof });
}
