import { stripVTControlCharacters } from 'node:util';
import type { Turn } from '../../schemas/turn.js';
import { findMarker } from '../agents/markers.js';
import { isServiceAtFault } from '../agents/readers/faults.js';
import { clip, trimmedLines } from '../support/text.js';
import type { AgentTurn } from './agent.js';
import type { Setback } from './backoff.js';

/** What an agent's turn says to the gate. */
export interface TurnAccount {
  turn: Pick<Turn, 'claimed_done' | 'claim' | 'appeal' | 'question' | 'turn_tokens' | 'turn_dollars'>;
  /** Why it makes no claim, for the person and for the next prompt. */
  note?: string;
}

export type Said = Pick<Turn, 'claim' | 'appeal' | 'turn_tokens' | 'turn_dollars'>;

/** What a claim that awaits the reviewer must bring again, since that decision counts for nothing. */
export function saidIn({ claim, appeal, turn_tokens, turn_dollars }: Said): Said {
  return { claim, appeal, turn_tokens, turn_dollars };
}

// What an agent left undone is often said a few lines before the end.
const LAST_WORDS = { lines: 20, characters: 2000 };

export function readClaim(ran: AgentTurn, input: string, promise?: string): TurnAccount {
  const said = { claim: lastWordsOf(ran.lastMessage) || undefined, turn_tokens: ran.tokens, turn_dollars: ran.dollars };
  // Agents that call for a person often exit 1 as well. One that was cut off has not had its last word.
  const marker = ran.exitCode === null || ran.fault ? undefined : findMarker(ran.lastMessage, input);
  if (marker) return { turn: { ...said, claimed_done: marker.kind === 'appeal', [marker.kind]: marker.text } };
  const claimless = { ...said, claimed_done: false };
  if (ran.failure) return { turn: claimless, note: `The agent ${ran.failure}, so the turn made no claim.` };
  if (promise && !hasPromised(promise, ran.lastMessage, input)) {
    const note = `The agent did not end with ${promise} alone on a line, so the turn made no claim.`;
    return { turn: claimless, note };
  }
  return { turn: { ...said, claimed_done: true } };
}

/** The whole lines that fit, from the end back. */
function lastWordsOf(message: string): string {
  const lines = trimmedLines(stripVTControlCharacters(message)).slice(-LAST_WORDS.lines);
  while (lines.length > 1 && lines.join('\n').length > LAST_WORDS.characters) lines.shift();
  return clip(lines.join('\n'), LAST_WORDS.characters);
}

export function callsPerson({ turn }: TurnAccount): boolean {
  return Boolean(turn.appeal ?? turn.question);
}

/**
 * Why a start need not count as a turn. A fault of the account never counts, and other failures count if the files changed.
 * An agent that meets a limit of its own, or hangs with no word of an API's fault, spends its turn.
 */
export function setbackOf(ran: AgentTurn, claim: TurnAccount, isUnchanged: boolean): Setback | undefined {
  const { fault } = ran;
  if (fault) return isServiceAtFault(fault) && (isUnchanged || fault.kind !== 'outage') ? 'api' : undefined;
  return isUnchanged && ran.failure && !ran.timedOut && !callsPerson(claim) ? 'unexplained' : undefined;
}

const LAST_LINES = 5;
const CONTEXT_LINES = 3;

/** Whether `word` stands alone on one of the last lines of `output`, other than in an echo of `input`. */
export function hasPromised(word: string, output: string, input: string): boolean {
  const said = trimmedLines(stripVTControlCharacters(output));
  const given = trimmedLines(input);
  const places = given.flatMap((line, at) => (line === word ? [at] : []));
  const isEcho = (at: number): boolean => places.some((place) => sameSurroundings(said, at, given, place));
  return said.some((line, at) => at >= said.length - LAST_LINES && line === word && !isEcho(at));
}

function sameSurroundings(said: string[], at: number, given: string[], place: number): boolean {
  const next = given[place + 1];
  if (next !== undefined && said[at + 1] === next) return true;
  const before = given.slice(Math.max(place - CONTEXT_LINES, 0), place).reverse();
  // An echo often begins with a label, such as "user: ".
  return before.length > 0 && before.every((line, back) => said[at - 1 - back]?.endsWith(line));
}
