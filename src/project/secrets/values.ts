import { isLoopback } from '../../support/loopback.js';
import { anyOf } from '../../support/patterns.js';

const WORDS = 'example sample fake dummy mock test your here change replace placeholder redacted todo xxxx';
// In one case throughout, or with a capital first. In any case at all, a long key would hold one by chance.
const PLACEHOLDER_WORD = new RegExp(
  WORDS.split(' ')
    .flatMap((word) => [word, word.toUpperCase(), word.replace(/^./, (first) => first.toUpperCase())])
    .join('|'),
);
const NO_VALUE = anyOf([
  /(.)\1{6}|123456[7a]|abcdef[g\d]|ABCDEF[G\d]|\.\.\.|…|\*\*\*/,
  // It stands for a value that is kept elsewhere.
  /^[<[{%]|^\$[A-Za-z_]+$|\$[{(]|^(encrypted:|op:\/\/|ENC\[)/,
]);
const DEFAULT =
  /^(|true|false|null|none|pass(word|wd)?\d{0,3}|(my|super)?[_-]?secret([_-]?key)?|postgres|mysql|redis|root|admin|guest|user|(dev|local)(elopment)?([-_].*)?)$/i;
// A name with no dot is a container's.
const LOCAL_HOST = /^[^.]*$|^0\.0\.0\.0$|(^|\.)(local(host)?|test|invalid|example(\.\w+)?|docker\.internal)$/i;

/** It only shows where a key goes, or is a default that everyone knows. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER_WORD.test(value) || NO_VALUE.test(value) || DEFAULT.test(value);
}

/** Digits, small letters and capitals take turns far more often in a generated value than in words. */
export function looksGenerated(value: string): boolean {
  if (value.length < 12 || !/\d/.test(value) || new Set(value).size < 9) return false;
  const turns = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g) ?? [];
  return turns.length >= value.length / 4;
}

export function isLocalHost(host: string): boolean {
  return isLoopback(host) || LOCAL_HOST.test(host);
}
