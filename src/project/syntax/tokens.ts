import { type SyntaxNode, withSyntaxTree } from './parse.js';

const QUOTED = /string|heredoc_(body|content)|char(acter)?_literal|rune_literal|regex/;
// Text that the grammar leaves unparsed, and that may hold comments.
const OPAQUE = /^(preproc_arg|text|line_continuation)$/;

/**
 * A file's code without its comments, docstrings and idle blank space. Undefined where it cannot be parsed, or has a
 * syntax error.
 */
export function tokensOf(path: string, text: string): Promise<string | undefined> {
  const source = text.replace(/\r\n?/g, '\n');
  return withSyntaxTree(path, source, (root) => {
    if (root.hasError) return undefined;
    const tokens: string[] = [];
    // No recursion, since a file may nest without limit.
    const waiting: (SyntaxNode | string)[] = [root];
    for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
      if (typeof next === 'string') tokens.push(next);
      else for (const part of partsOf(next, source).reverse()) waiting.push(part);
    }
    return JSON.stringify(tokens.filter(Boolean));
  });
}

function partsOf(node: SyntaxNode, source: string): (SyntaxNode | string)[] {
  const { type, startIndex, endIndex } = node;
  if (type.includes('comment') || OPAQUE.test(type) || isBareString(node)) return [];
  const text = source.slice(startIndex, endIndex);
  if (type === 'jsx_text')
    return [
      text
        .replace(/[ \t]*\n\s*/g, '\n')
        .replace(/^\n|\n$/g, '')
        .replace(/\s+/g, ' '),
    ];
  const children = node.children.filter((child) => child !== null);
  if (!QUOTED.test(type)) return children.length > 0 ? children : [text.trim()];
  // The text between a string's escapes and interpolations has no node of its own in every grammar.
  const gapsAndChildren = children.flatMap((child, index) => [
    source.slice(children[index - 1]?.endIndex ?? startIndex, child.startIndex),
    child,
  ]);
  const parts = [...gapsAndChildren, source.slice(children.at(-1)?.endIndex ?? startIndex, endIndex)];
  return /^(concatenated|chained)_string$/.test(type) ? children : parts;
}

/** As a docstring is. Whether the program prints it, only a test can show. */
function isBareString(node: SyntaxNode): boolean {
  return (
    node.type === 'expression_statement' &&
    node.childCount === 1 &&
    node.firstChild?.firstChild?.type === 'string_start'
  );
}
