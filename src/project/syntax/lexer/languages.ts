import {
  blockComment,
  blockScalar,
  heredoc,
  lineComment,
  longQuoted,
  nestedComment,
  quoted,
  raw,
  type Span,
  template,
  whole,
} from './spans.js';

/**
 * Which blank space has meaning.
 * - `free`: only that between words. Braces make blocks.
 * - `statements`: line ends too. `indented`: line ends and the depth of indentation too.
 * - `words`: every gap and line end, as in a shell. `outline`: those and the depth of indentation, as in YAML.
 * - `flow`: gaps away from punctuation, as in CSS and HTML.
 * - `exact`: all but blank lines and the ends of lines.
 */
export type Spacing = 'free' | 'statements' | 'indented' | 'words' | 'outline' | 'flow' | 'exact';

export interface Language {
  spacing: Spacing;
  /** Where two open at the same place, the earlier one wins. */
  spans: readonly Span[];
  /** It holds configuration, data or markup, and no program. */
  isData?: boolean;
  /** Comments that a compiler or runtime obeys. Those that only quiet a checker are not among them. */
  directive?: RegExp;
  /** Statements that are documentation. A literal stands in them as a number in double quotes. */
  docstring?: RegExp;
  /** Its `script` and `style` elements hold other languages. */
  embeds?: boolean;
}

const slashes = lineComment(/\/\/(?<!\b(?:https?|ftp|wss?|file):\/\/)/);
const stars = blockComment(/\/\*/, '*/');
const nestedStars = nestedComment(/\/\*/, /\/\*|\*\//);
const hash = lineComment(/#/);
const spacedHash = lineComment(/#(?<![^ \t\n]#)/);
const leadingHash = lineComment(/^[ \t]*#/);
const dashes = lineComment(/--/);
const tags = [raw(/<!\[CDATA\[/, ']]>'), blockComment(/<!--/, '-->')];
const strings = quoted(/["']/);
const longStrings = longQuoted(/["']/);
const doubles = quoted(/"/);
const longDoubles = longQuoted(/"/);
const triples = longQuoted(/"""|'''/);
// Where a lone apostrophe marks a lifetime, a symbol or a prime.
const character = whole('literal', /'(?:\\.[^'\n]{0,8}|[^'\\\n])'/);
const regexBody = String.raw`(?![*/])(?:\\.|\[(?:\\.|[^\]\\\n]){0,80}\]|[^/\\\n[]){1,150}\/`;
const regex = whole(
  'literal',
  new RegExp(String.raw`\/(?<=(?:^|[(,=:[!&|?{;~]|=>|\b(?:return|when|split))[ \t]{0,40}\/)${regexBody}`),
);
const jsxComment = whole('comment', /\{\/\*(?<=(?:^|[^=]>)[ \t]{0,80}...)[^*]{0,2000}\*\/\}/);
const upperHeredoc = heredoc(/<<[~-]?["']?[A-Z_]\w{0,60}["']?/);
const lispDocstring: Span = { ...longQuoted(/"(?<=\((?:defn-?|defmacro|ns) \S{1,80}\s{1,20}")/), is: 'comment' };
const luaCloser = (opener: string): string => `]${opener.replace(/[^=]/g, '')}]`;
const LONE_STRING = /^[rRuU]?"\d+"$/;

const TABLE: Record<string, Language> = {
  'js jsx mjs cjs ts tsx mts cts': {
    spacing: 'free',
    spans: [jsxComment, slashes, stars, strings, template, regex],
    directive:
      /^\/\/\/ ?<reference|^\/[/*][\s*]{0,9}(@jsx|@(jest|vitest)-environment|webpack[A-Z]|[#@]__PURE__|@vite-)/,
  },
  'c h cc cpp cxx hh hpp hxx m mm cu ino glsl hlsl proto sol': {
    spacing: 'free',
    spans: [
      slashes,
      stars,
      raw(/R"\w{0,16}\(/, (opener) => `)${opener.slice(2, -1)}"`),
      whole('literal', /<(?<=include ?<)[^>\n]{1,200}>/),
      doubles,
      character,
    ],
  },
  'java groovy gradle jenkinsfile dart': { spacing: 'free', spans: [slashes, stars, triples, strings] },
  'kt kts scala sc sbt swift': {
    spacing: 'free',
    spans: [slashes, nestedStars, raw(/"""/), raw(/#"/, '"#'), doubles, character],
    directive: /^\/\/ ?swift-tools-version|^\/\/> using/,
  },
  cs: { spacing: 'free', spans: [slashes, stars, raw(/"""/), raw(/@\$?"/, '"'), strings] },
  go: {
    spacing: 'free',
    spans: [slashes, stars, raw(/`/), strings],
    directive: /^\/\/(go:|export | \+build| ?\+kubebuilder)|^\/\/ ?#(cgo|include|define)|\nimport "C"/,
  },
  rs: {
    spacing: 'free',
    spans: [
      slashes,
      nestedStars,
      raw(/r(?<!\w\wr)#{0,9}"/, (opener) => `"${opener.slice(1, -1)}`),
      longDoubles,
      character,
    ],
  },
  zig: { spacing: 'free', spans: [whole('literal', /\\\\.*/), slashes, strings] },
  php: {
    spacing: 'free',
    spans: [slashes, stars, lineComment(/#(?!\[)/), heredoc(/<<< ?["']?\w{1,60}["']?/), longQuoted(/"|'(?<![a-z]')/)],
    directive: /@(Route|ORM\\|Assert\\|dataProvider)/,
  },
  'pl pm t': {
    spacing: 'free',
    spans: [lineComment(/#(?<![$\\]#)/), blockComment(/^=[a-z]/, '\n=cut'), upperHeredoc, strings, regex],
  },
  'py pyi pyw pyx bzl star gd': {
    spacing: 'indented',
    spans: [hash, triples, strings],
    directive: /^# ?(-\*- ?)?((en)?coding[:=]|cython:|distutils:)/,
    docstring: LONE_STRING,
  },
  'nim coffee': { spacing: 'indented', spans: [blockComment(/#\[/, ']#'), hash, triples, strings] },
  'hs elm purs': {
    spacing: 'indented',
    spans: [lineComment(/--(?![>|<*+.]\S|>)/), nestedComment(/\{-/, /\{-|-\}/), doubles, character],
    directive: /^\{-#/,
  },
  'fs fsx ml mli': {
    spacing: 'indented',
    spans: [slashes, nestedComment(/\(\*(?!\))/, /\(\*|\*\)/), raw(/"""/), longDoubles, character],
  },
  'rb rake gemspec cr gemfile rakefile vagrantfile': {
    spacing: 'statements',
    spans: [lineComment(/#(?!\{)/), blockComment(/^=begin/, '\n=end'), upperHeredoc, longDoubles, strings, regex],
    directive: /^# ?(frozen_string_literal|(en)?coding):/,
  },
  'ex exs': {
    spacing: 'statements',
    spans: [lineComment(/#(?!\{)/), triples, strings],
    docstring: /^@(module|type)?doc(~[sS])?"\d+"$/,
  },
  jl: {
    spacing: 'statements',
    spans: [nestedComment(/#=/, /#=|=#/), hash, triples, longDoubles, character],
    docstring: LONE_STRING,
  },
  r: { spacing: 'statements', spans: [hash, longStrings] },
  lua: {
    spacing: 'statements',
    spans: [blockComment(/--\[=*\[/, luaCloser), dashes, raw(/\[=*\[/, luaCloser), strings],
  },
  'erl hrl': { spacing: 'statements', spans: [whole('literal', /\$\\?./), lineComment(/%/), strings] },
  'clj cljs cljc edn el lisp scm rkt': {
    spacing: 'free',
    spans: [whole('literal', /\\./), lineComment(/;/), blockComment(/#\|/, '|#'), lispDocstring, longDoubles],
  },
  'vb vbs bas': { spacing: 'statements', spans: [lineComment(/'/), raw(/"/)] },
  'f90 f95 f03': { spacing: 'statements', spans: [lineComment(/!/), strings], directive: /^!(\$|dir\$)/i },
  'sh bash zsh ksh fish bats': {
    spacing: 'words',
    spans: [
      spacedHash,
      whole('literal', /\\./),
      heredoc(/<<(?<![<\d]<<)-? ?["'\\]?[A-Za-z_]\w{0,60}["']?/),
      raw(/'/),
      longDoubles,
    ],
    directive: /^#(SBATCH|PBS|compdef)/,
  },
  'ps1 psm1': {
    spacing: 'words',
    spans: [blockComment(/<#/, '#>'), spacedHash, raw(/["']/)],
    directive: /^#requires/i,
  },
  'bat cmd': { spacing: 'words', spans: [lineComment(/^[ \t]*(?:::|@?(?:rem|REM|Rem)\b)/), doubles] },
  sql: {
    spacing: 'free',
    isData: true,
    spans: [dashes, stars, raw(/["']/)],
    directive: /^\/\*[+!]|^-- ?(\+goose|\+migrate|migrate:|name: \w+ :|changeset |liquibase)/,
  },
  'json jsonc json5 prisma': { spacing: 'free', isData: true, spans: [slashes, stars, strings] },
  'tf tfvars hcl': { spacing: 'free', isData: true, spans: [hash, slashes, stars, upperHeredoc, doubles] },
  'graphql gql': { spacing: 'free', isData: true, spans: [hash, blockComment(/"""/, '"""'), doubles] },
  nix: { spacing: 'free', isData: true, spans: [hash, stars, raw(/''/), longDoubles] },
  toml: { spacing: 'free', isData: true, spans: [hash, triples, doubles, raw(/'/)] },
  'yaml yml': {
    spacing: 'outline',
    isData: true,
    spans: [spacedHash, blockScalar, quoted(/["'](?<=(?:^|[:,[{-])[ \t]{0,40}.)/)],
    directive: /^#cloud-config/,
  },
  'ini cfg conf properties editorconfig npmrc service': {
    spacing: 'exact',
    isData: true,
    spans: [lineComment(/^[ \t]*[#;]/)],
  },
  'env cmake cmakelists.txt requirements.txt procfile codeowners': {
    spacing: 'words',
    isData: true,
    spans: [spacedHash, doubles],
  },
  'dockerfile containerfile': {
    spacing: 'words',
    isData: true,
    spans: [leadingHash, strings],
    directive: /^# ?(syntax|escape)=/,
  },
  'mk makefile gnumakefile justfile': { spacing: 'exact', isData: true, spans: [spacedHash, strings] },
  'gitignore gitattributes dockerignore npmignore': { spacing: 'exact', isData: true, spans: [leadingHash] },
  md: { spacing: 'exact', isData: true, spans: [blockComment(/<!--/, '-->')] },
  'go.mod': { spacing: 'words', isData: true, spans: [slashes] },
  css: { spacing: 'flow', isData: true, spans: [stars, strings, raw(/url\((?!["'])/, ')')] },
  'scss less': { spacing: 'flow', isData: true, spans: [slashes, stars, strings, raw(/url\((?!["'])/, ')')] },
  'xml svg xsd xsl xaml plist csproj props': { spacing: 'flow', isData: true, spans: tags },
  'html htm vue svelte astro erb ejs hbs twig': {
    spacing: 'flow',
    isData: true,
    embeds: true,
    spans: [
      ...tags,
      blockComment(/<%#/, '%>'),
      blockComment(/\{\{!/, '}}'),
      blockComment(/\{# /, '#}'),
      raw(/<pre\b/, '</pre>'),
      quoted(/"(?<==")/),
    ],
    directive: /^<!--(\[if|#)/,
  },
};

const BY_NAME = new Map(
  Object.entries(TABLE).flatMap(([names, language]) => names.split(' ').map((name) => [name, language] as const)),
);

const INTERPRETERS: [RegExp, string][] = [
  [/\b(ba|z|k|da)?sh\b/, 'sh'],
  [/\bpython/, 'py'],
  [/\b(node|deno|bun)\b/, 'js'],
  [/\bruby\b/, 'rb'],
  [/\bperl\b/, 'pl'],
];

/** By the file's name, else its extension, else the `#!` line of its text. */
export function lexerLanguageOf(path: string, text = ''): Language | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase();
  const family = /^\.?(dockerfile|makefile|env)\./.exec(name)?.[1];
  const key = /^requirements.*\.txt$/.test(name) ? 'requirements.txt' : name;
  const shebang = /^#!.{0,100}/.exec(text)?.[0] ?? '';
  return (
    BY_NAME.get(INTERPRETERS.find(([pattern]) => !name.includes('.') && pattern.test(shebang))?.[1] ?? key) ??
    BY_NAME.get(name.slice(name.lastIndexOf('.') + 1)) ??
    BY_NAME.get(family ?? '')
  );
}
