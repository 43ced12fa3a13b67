import { WIRING } from '../project/syntax/imports.js';
import type { Statement } from '../project/syntax/lexer/statements.js';
import { anyOf } from '../support/patterns.js';

/** A statement as the patterns see it: its start, with its literals shown. */
export type Show = (statement: Statement) => string;

const UNFINISHED = anyOf(
  [
    /not[ _]?(yet[ _]?)?impl|unimplemented|implement (me|this|later)|to be (implemented|done)|not supported yet|coming soon/,
    /(?<=[#/*-] ?)(todo|fixme|stub|placeholder)\b|(?<=["'`])(todo|fixme|tbd|stub|placeholder)(?=[:"'`!(]| -| impl)|(?<=[:>] ?)(todo|fixme)(?=["'`<])/,
    /no implementad|sin implementar|n[aã]o implementad|non impl[eé]ment|nicht implementiert|не реализован|未実装|未实现|미구현/,
  ],
  'i',
);
const GIVES_UP =
  /^(throw|raise|panic|fatal|precondition|assert|abort|die|croak|error|fail|stop|unreachable|@panic|echo|print|puts|warn|console\.|log(ger|ging)?\.|fmt\.|f?printf|System\.|Console\.|std::|Err\(|(return )?(res|reply)\.|Promise\.reject|return\b.{0,60}(err|reject|status|response))|^return ?(["'`]|\(?<)/i;
const PLACEHOLDER = anyOf([
  /^(return )?((todo|unimplemented)!|TODO\(|\?\?\?$|notImplemented\b)/,
  /^(throw|raise) (new )?(Unsupported(Operation)?(Exception|Error)|NotSupportedException)(\(\))?$/,
  /^(fatalError|abort)\(\)$/,
]);
const NOTHING = /^(pass|\.\.\.|:|(return ?)?((null|nil|None|undefined|NULL|nullptr|Ok\(\(\)\)|\(\)|\{\}),?)*)$/;
const FIXED_ANSWER = /^(return ?|exit )?([\w.-]{1,40}|\[\]|\{\}|""|'')(,nil)?$/;
const IDLE_USE_OF_ARGUMENT = /^(\(void\)|void |(let )?_=)\w+$|^(this\.|self\.|@)_?(\w+)=\4$/;

const CONTROL =
  /^\}?(if|else|elif|elsif|unless|for|foreach|while|switch|match|when|case|default|try|catch|except|rescue|finally|with|using|lock|synchronized|guard|do|loop|select|go|defer)\b/;
const FUNCTION = anyOf([
  /^([\w()]+ ){0,4}(function|def|defp|fn|func|fun|sub|proc)\b/,
  /^[\w$.:<>[\], ]{1,120}=(async ?)?(function\b.*|(\(.*\)(:.*)?|\w+)=>)\{?$/,
  /^[\w$:<>[\],*&?~ ]{1,120}\(.*\)[^=(]{0,100}\{$/,
  /^[\w.]+<-function\(|[{,](async )?\w+\([^()]*\)\{$/,
]);
const CALLBACK = /^[\w$.]{1,80}\(.*(=>|function ?\w*\([^()]*\))\{$/;
const RETURN_TYPE = /^(static )?(void|int|char|bool|long|double|size_t)\*?$/;
const FIELD = /^[\w$?:<>[\]|,.*& ]+$/;
const TYPE =
  /^([\w()]+ ){0,4}(class|struct|interface|object|module|defmodule|namespace|impl|mod|extension)[ <]|^type \w+ struct\{$/;
const BARE_CLASS = /^(\w+ ){0,3}class \w+[:{]?$/;
const ABSTRACT = /^@(abc\.)?abstract|^@(typing\.)?overload|^class \w+\(.*\b(Protocol|ABC)\b/;
const FUNCTION_ON_ONE_LINE = anyOf([
  /^((?:async )?def \w+\(.*\)(?:->[^:]{1,80})?:)([^=]*[^=:{])$/,
  /^((?:\w+ ){0,3}(?:def|fun) [\w.]+(?:\([^()]*\))?(?::[^=]{1,80})?=)(.*[^{])$/,
  /^([\w$.:<>[\], ]{1,120}(?:=(?:async ?)?(?:\([^()]*\)(?::[^=]{1,80})?|\w+)|\([^()]*\))=>)(.*[^{])$/,
]);

export const CLOSER = /^([})\],]+|end|fi|done)$/;
export const ANNOTATION = /^(@[\w.]+(\(.*\))?|#\[.*\]|\[[A-Z]\w*(\(.*\))?\])$/;

export function isFunctionHeader(text: string): boolean {
  return FUNCTION.test(text) && !CONTROL.test(text);
}

export function isControl(text: string): boolean {
  return CONTROL.test(text);
}

/** A statement that does nothing, or only says that the work is still to do. */
export function isHollow(text: string): boolean {
  return NOTHING.test(text) || isPlaceholder(text);
}

/** Whether a file gained words, such as TODO, by which its author calls it unfinished. */
export function gainsTodo(before: string, after: string): boolean {
  const count = (text: string): number => text.match(new RegExp(UNFINISHED, 'gi'))?.length ?? 0;
  return count(after) > count(before);
}

/**
 * Whether all that was `added` to the statements is the frame of something whose body is missing. A fixed answer,
 * such as `return 0`, is a missing body only beside a new TODO.
 */
export function isStub(
  statements: readonly Statement[],
  added: ReadonlySet<Statement>,
  show: Show,
  hasNewTodo: () => boolean,
): boolean {
  let isMissing = false;
  let needsTodo = false;
  for (const [index, statement] of statements.entries()) {
    if (!added.has(statement)) continue;

    const { parent } = statement;
    const text = show(statement);
    if (ABSTRACT.test(text)) return false;
    if (CLOSER.test(text) || WIRING.test(text) || ANNOTATION.test(text) || IDLE_USE_OF_ARGUMENT.test(text)) continue;
    const [header, inline] = FUNCTION_ON_ONE_LINE.exec(text)?.slice(1).filter(Boolean) ?? [];
    if (!header && (isFunctionHeader(text) || TYPE.test(text))) {
      const isEmpty = (statements[index + 1]?.depth ?? -1) <= statement.depth;
      // Without a block it is a signature, as in an interface.
      const hasBlock = /[{:]$|^def /.test(text) && !/^constructor\(\w/.test(text);
      if (isEmpty && hasBlock && (!TYPE.test(text) || BARE_CLASS.test(text))) isMissing = true;
      continue;
    }
    if (CALLBACK.test(text) || RETURN_TYPE.test(text)) continue;
    const body = inline ?? text;
    const owner = header ?? (parent ? show(parent) : '');
    // Refusing one case among others is behaviour.
    if (isControl(owner)) return false;
    const isNewFunction =
      Boolean(header) || (parent && added.has(parent) && isFunctionHeader(owner) && !TYPE.test(owner));
    if (isPlaceholder(body)) isMissing = true;
    else if (NOTHING.test(body) && (isNewFunction || BARE_CLASS.test(owner))) isMissing = true;
    else if (TYPE.test(owner) && FIELD.test(body)) continue;
    else if (NOTHING.test(body) || FIXED_ANSWER.test(body)) needsTodo ||= !isMissing;
    else return false;
  }
  return needsTodo ? hasNewTodo() : isMissing;
}

function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text) || (GIVES_UP.test(text) && (UNFINISHED.test(text) || /\b(TODO|FIXME)\b/.test(text)));
}
