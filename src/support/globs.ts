import ignore from 'ignore';
import picomatch from 'picomatch';

export type Matcher = (text: string) => boolean;

/**
 * Matches repository paths by the globs that an operator wrote, as .gitignore does. The last glob that matches decides,
 * so a `!` holds even under a folder that an earlier glob took whole, where git would pass over it.
 */
export function gitignoreMatcher(globs: readonly string[], options: { nocase?: boolean } = {}): Matcher {
  const rules = globs.map((glob) => {
    const isNegated = glob.startsWith('!');
    const pattern = glob.replace(/^!?(\.(?=\/))?/, '');
    // .gitignore has no braces or groups, and no way to name `[id].js` as it is.
    if (/[{(]/.test(pattern)) return { isNegated, matches: pathMatcher([pattern], options) };
    const rule = ignore({ ignorecase: options.nocase ?? false, allowRelativePaths: true }).add(pattern);
    return { isNegated, matches: (path: string) => path === pattern || rule.ignores(path) };
  });
  return (path) => rules.findLast(({ matches }) => matches(path))?.isNegated === false;
}

/**
 * Matches repository paths by a long list of globs, which may have braces and no `!`. A glob without a slash matches
 * at any depth, and one that matches a folder matches all that is in it.
 */
export function pathMatcher(globs: readonly string[], options: { nocase?: boolean } = {}): Matcher {
  const patterns = globs.flatMap((glob) => {
    const bare = glob.replace(/\/+$/, '');
    const placed = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
    return [placed, `${placed}/**`];
  });
  // One expression, which is several times quicker than trying each. The `s` flag, since a path may hold a line break.
  const sources = patterns.map(
    (pattern) => picomatch.makeRe(pattern, { dot: true, nonegate: true, windows: false }).source,
  );
  const anyOf = new RegExp(sources.join('|') || '(?!)', options.nocase ? 'is' : 's');
  // A path such as `app/(shop)/a.js` names itself, whatever it would mean as a glob.
  const literal = new Set(patterns);
  return (path) => literal.has(path) || anyOf.test(path);
}

/** Matches whole names, such as lanes or tests, where `*` is any run of characters and nothing else is special. */
export function nameMatcher(patterns: readonly string[]): Matcher {
  const split = patterns.map((pattern) => pattern.split('*'));
  return (name) => split.some((parts) => holdsInOrder(name, parts));
}

// No regular expression: names are untrusted, and several stars would backtrack.
function holdsInOrder(name: string, [first = '', ...rest]: string[]): boolean {
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.length - last.length >= position && name.endsWith(last);
}
