import { parse } from 'shell-quote';

/** One simple command of a shell line. */
export interface Step {
  /** As it was written. */
  text: string;
  /** Its program and arguments, unquoted, with no redirection and no leading `NAME=value`. */
  words: string[];
  /** What ends it: `&&`, `||`, `;`, `|`, `&`, `(`, `)`, a line break, or nothing at the end. */
  end: string;
}

const MAX_SCRIPT = 50_000;
// What is quoted is matched only to be passed over.
const QUOTED_OR_END =
  /'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]|\$\([^()]*\)|`[^`]*`|[<>]&|(?<!\S)#.*|(&&|\|\||[;|&()\n]|$)/g;
const REDIRECTION = /(?<!\S)\d(?=[<>])/g;
const BEFORE_PROGRAM = /^(\w+=|(if|then|else|do|exec|time|[!{])$)/;

export function stepsOf(script: string): Step[] {
  const steps: Step[] = [];
  let from = 0;
  for (const { 1: end, index } of script.slice(0, MAX_SCRIPT).matchAll(QUOTED_OR_END)) {
    if (end === undefined) continue;
    const text = script.slice(from, index).trim();
    if (text || end === '(' || end === ')') steps.push({ text, words: wordsOf(text), end });
    from = index + end.length;
  }
  return steps;
}

function wordsOf(step: string): string[] {
  const words: string[] = [];
  let isRedirected = false;
  for (const token of shellTokens(step.replaceAll('\\\n', ' ').replace(REDIRECTION, ''))) {
    const word = typeof token === 'string' ? token : 'pattern' in token ? token.pattern : undefined;
    if (word !== undefined && !isRedirected && (words.length > 0 || !BEFORE_PROGRAM.test(word))) words.push(word);
    isRedirected = typeof token !== 'string' && 'op' in token && /[<>]/.test(token.op);
  }
  return words;
}

export function shellTokens(step: string): ReturnType<typeof parse> {
  try {
    return parse(step, (name) => `$${name}`) as ReturnType<typeof parse>;
  } catch {
    // It throws on a `${` that is never closed, which no shell would run either.
    return [];
  }
}
