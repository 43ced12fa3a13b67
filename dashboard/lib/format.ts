import type { Criterion } from '../../schemas/turn.js';

const LOCALE = 'en';
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const;

export const number = new Intl.NumberFormat(LOCALE).format;
export const signed = new Intl.NumberFormat(LOCALE, { signDisplay: 'exceptZero' }).format;
export const percent = new Intl.NumberFormat(LOCALE, { style: 'percent', maximumFractionDigits: 1 }).format;

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  const [unit, size] = UNITS.find(([, least]) => seconds >= least) ?? ['millisecond', 0.001];
  return (seconds / size).toLocaleString(LOCALE, { style: 'unit', unit, maximumFractionDigits: size < 1 ? 0 : 1 });
}

export function relativeTime(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, least]) => Math.abs(seconds) >= least) ?? ['second', 1];
  return unit === 'second' ? 'just now' : new Intl.RelativeTimeFormat(LOCALE).format(Math.trunc(seconds / size), unit);
}

/** As the command line spells it: `verify:plan=AUTH,phase=AUTH5`. */
export function criterionText({ kind, ...fields }: Criterion): string {
  const given = Object.entries(fields).filter(([, value]) => value);
  const details = given.map(([name, value]) => `${name}=${value}`).join(',');
  return `${kind?.trim() || 'commit-audit'}${details && `:${details}`}`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: test output comes with a terminal's colour codes.
const COLOUR_CODE = /\u001b\[[\d;]{0,30}m/g;
const UNSEEN = /(?![\t\n]|\r$)[\p{Cc}\p{Bidi_Control}]/gu;

/** Spells out the characters that could hide text or make it read in another order. */
export function speltOut(text: string): string {
  return text.replace(UNSEEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** For prose and output, where colours and a terminal's line ends mean nothing. */
export function legible(text: string): string {
  return speltOut(text.replace(COLOUR_CODE, '').replace(/\r\n?/g, '\n'));
}

/** A lane reports its own usage, so a figure may have any number of digits. */
export function usagePercent(used: number): string {
  return used >= 1000 ? 'over 999%' : percent(used / 100);
}
