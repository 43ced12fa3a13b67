import { stripVTControlCharacters } from 'node:util';

const LAST_LINES = 5;
const CONTEXT_LINES = 3;

/** Whether `word` stands alone on one of the last lines of `output`, other than in an echo of `input`. */
export function hasPromised(word: string, output: string, input: string): boolean {
  const said = linesOf(stripVTControlCharacters(output));
  const given = linesOf(input);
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

function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
}
