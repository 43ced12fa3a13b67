/** What a suppression silences: its own line, the next, those up to its `end`, or the file. */
type Scope = 'line' | 'next' | 'range' | 'file';

export interface Directive {
  /** Directives of one tool can stand for each other. */
  tool: string;
  /** The words that the tool looks for. For one that is `code`, all of it. */
  pattern: RegExp;
  scope: Scope;
  /** Where it stands on a line of its own, if that differs. */
  scopeAlone?: Scope;
  end?: RegExp;
  /** The rules that it names, as the first group of what follows `pattern`. None means all. */
  rules?: RegExp;
  /** An attribute or annotation, and no comment. Its rules are its own first group. */
  code?: boolean;
}

export const UP_TO_REASON = /^:?[ \t]+((?:(?!--\s|\*\/|-->)[^\n])*)/;
export const BRACKETED = /^ ?[[(]([^\])\n]*)/;
export const ASSIGNED = /^[ \t]*[:=][ \t]*([\w/*-]+(?:[ \t]*,[ \t]*[\w/*-]+)*)/;
export const CODES = /^:[ \t]*((?:[a-z]+\d+[, \t]*)+)/i;
export const BIOME_RULES = /^ ([^:\n]*)/;
