import type { Report } from '../../schemas/bench.js';
import { compareLoops } from './compare.js';
import { readCorpus } from './read-corpus.js';

export async function scoreBytes(bytes: Uint8Array): Promise<Report> {
  const { corpus, episodes } = readCorpus(bytes);
  return compareLoops(episodes, { corpus: corpus?.trim() || undefined });
}
