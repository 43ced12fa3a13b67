import { createRequire } from 'node:module';
import { posix } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';

export type SyntaxNode = TreeSitter.Node;

/** Longer files are not parsed, since parsing holds up other requests. */
export const MAX_PARSED_CHARACTERS = 500_000;
const TIME_LIMIT_MS = 2000;

const ENDINGS = {
  javascript: ['.js', '.jsx', '.mjs', '.cjs'],
  typescript: ['.ts', '.mts', '.cts'],
  tsx: ['.tsx'],
  python: ['.py', '.pyi'],
  go: ['.go'],
  rust: ['.rs'],
  java: ['.java'],
  ruby: ['.rb'],
  php: ['.php'],
  bash: ['.sh', '.bash'],
  'c-sharp': ['.cs'],
  cpp: ['.c', '.h', '.cc', '.cpp', '.cxx', '.hpp'],
  css: ['.css'],
};
export type Grammar = keyof typeof ENDINGS;

const require = createRequire(import.meta.url);
const parsers = new Map<Grammar, Promise<TreeSitter.Parser>>();
let started: Promise<void> | undefined;

// V8 would spend a second of processor time on optimising the bash grammar's lexer, and no process can exit meanwhile.
setFlagsFromString('--wasm-tiering-budget=2000000000');

export function grammarOf(path: string): Grammar | undefined {
  const ending = posix.extname(path);
  return (Object.keys(ENDINGS) as Grammar[]).find((grammar) => ENDINGS[grammar].includes(ending));
}

/**
 * What `read` makes of a file's syntax tree, whose offsets are those of `text`. The tree is freed afterwards, so
 * `read` must keep no node. Undefined where the language has no grammar, or the file is too long or too slow to parse.
 */
export async function withSyntaxTree<T>(
  path: string,
  text: string,
  read: (root: SyntaxNode, grammar: Grammar) => T,
): Promise<T | undefined> {
  const grammar = grammarOf(path);
  if (!grammar || text.length > MAX_PARSED_CHARACTERS) return undefined;
  if (!parsers.has(grammar)) parsers.set(grammar, loadParser(grammar));
  const parser = (await parsers.get(grammar)) as TreeSitter.Parser;
  const deadline = performance.now() + TIME_LIMIT_MS;
  // A parse that was cut short would otherwise go on where it stopped.
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  try {
    return tree ? read(tree.rootNode, grammar) : undefined;
  } finally {
    tree?.delete();
  }
}

async function loadParser(grammar: Grammar): Promise<TreeSitter.Parser> {
  const { Language, Parser } = require('@vscode/tree-sitter-wasm') as typeof TreeSitter;
  started ??= Parser.init();
  await started;
  const language = await Language.load(require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`));
  return new Parser().setLanguage(language);
}
