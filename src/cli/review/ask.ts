import { on } from 'node:events';
import { createInterface } from 'node:readline/promises';
import type { Review, Ruling } from '../../../schemas/review.js';
import { clip } from '../../support/text.js';
import { Printer } from '../output.js';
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

const TYPED_AHEAD_MS = 300;
const [CTRL_C, CTRL_D] = ['\u0003', '\u0004'];

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** A line of text. The end of the input is a blank one. */
export async function askLine(question: string, signal: AbortSignal): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  try {
    return (await Promise.race([terminal.question(question, { signal }), closed])).trim();
  } finally {
    terminal.close();
  }
}

/** One of `keys`, with no Enter. What was typed or pasted before the question is no answer to it. */
async function askKey(question: string, keys: string, signal: AbortSignal): Promise<string | undefined> {
  const { stdin, stderr } = process;
  const asked = Date.now();
  stdin.setRawMode(true);
  stderr.write(question);
  let answer: string | undefined;
  try {
    const presses = on(stdin, 'data', { signal, close: ['end'] });
    stdin.resume();
    for await (const [chunk] of presses) {
      const key = String(chunk).toLowerCase();
      // In raw mode the terminal sends no signal of its own.
      if (key === CTRL_C) process.kill(process.pid, 'SIGINT');
      if (key === CTRL_D) break;
      if (Date.now() - asked < TYPED_AHEAD_MS || key.length !== 1 || !keys.includes(key)) continue;
      answer = key;
      break;
    }
    return answer;
  } finally {
    stdin.setRawMode(false).pause();
    new Printer(stderr).line(answer);
  }
}
