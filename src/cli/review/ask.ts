import type { Review, Ruling } from '../../../schemas/review.js';
import { clip } from '../../support/text.js';
import { Printer } from '../output.js';
import { askKey, askLine } from '../terminal.js';
import { printReview } from './print.js';

const NOTE_CHARACTERS = 4000;

/** Shows a review at the terminal, and takes the ruling. None means later. */
export async function askForRuling(review: Review, signal: AbortSignal): Promise<Ruling | undefined> {
  const out = new Printer(process.stderr);
  out.line();
  printReview(out, review);
  out.line();
  const askNote = async (question: string): Promise<string | undefined> =>
    clip(await askLine(question, signal), NOTE_CHARACTERS) || undefined;
  if (review.question) {
    const key = await askKey('[a]nswer, or [l]ater? ', 'alq', signal);
    const note = key === 'a' ? await askNote('Your answer: ') : undefined;
    return note ? { approve: true, note } : undefined;
  }
  for (let note: string | undefined; ; note = await askNote('Note to the agent: ')) {
    const key = await askKey('[a]pprove, [r]eject, add a [n]ote first, or [l]ater? ', 'arnlq', signal);
    if (key !== 'n') return key === 'a' || key === 'r' ? { approve: key === 'a', note } : undefined;
  }
}
