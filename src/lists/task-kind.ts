// Every other kind asks for weaker evidence than `behaviour`, so each rule here gives way when it is in doubt.
import type { TaskKind } from '../../schemas/task-kind.js';
import { anyOf } from '../support/patterns.js';

export interface TaskWords {
  title: string;
  detail?: string;
  /** What a key of the list says. */
  kind?: TaskKind;
}

/** No pattern reads further into a clause than this, which keeps the time linear. */
const MAX_CLAUSE = 300;

/** What the list says, or else what the task's first words say beyond doubt, or else `behaviour`. */
export function kindOfTask(task: TaskWords): TaskKind {
  const stated = statedKind(task);
  if (stated) return stated;
  const [first = '', ...others] = clausesOf(`${readFront(task.title).words}\n${task.detail ?? ''}`);
  const reading = readingOf(first);
  if (!reading || first.length > MAX_CLAUSE) return 'behaviour';
  return others.some((clause) => asksForMore(clause.slice(0, MAX_CLAUSE), reading)) ? 'behaviour' : reading.kind;
}

// What the list says

/** By a key or a prefix. Not even the examiner changes that. */
export function statedKind({ title, kind }: TaskWords): TaskKind | undefined {
  const { stated } = readFront(title);
  return kind ?? (stated.includes('behaviour') ? 'behaviour' : stated[0]);
}

const NAMES: Record<TaskKind, string> = {
  behaviour: 'behaviour, behavior, feat, feature, enhancement, fix, bugfix, hotfix, bug',
  refactor: 'refactor, refactoring, perf',
  tests: 'test, tests, testing, unit test, unit tests, integration test, integration tests, e2e test, e2e tests',
  docs: 'doc, docs, documentation, readme, changelog',
  chore: 'chore, ci, deps, deps-dev, dev deps, maint, build, style, release',
  manual: 'manual, manual test, manual testing, manual check, manual qa, manual verification',
};
const KIND_OF_NAME = new Map(
  Object.entries(NAMES).flatMap(([kind, names]) => names.split(', ').map((name) => [name, kind as TaskKind])),
);

/** The kind that a word such as `docs`, `fix` or `Manual` names. */
export function kindNamed(word: string): TaskKind | undefined {
  return KIND_OF_NAME.get(word.trim().toLowerCase());
}

/** Parts of a product too, as in "Build: fix the crash". They count only as a commit writes them: `build:`. */
const ALSO_AN_AREA = /^(build|style|perf|release|changelog|testing|doc)$/i;
/** Whatever is done in these scopes, as in `fix(ci):`, the project's tests cannot show it. */
const CHORE_SCOPE = /^(ci|deps|deps-dev)$/i;
/** These name parts of a product too, so they count only in brackets and in lower case. */
const CHORE_TAG = /^\[(?:meta|actions|eslint)\]$/;
/** It changes no source and adds no test. */
const TEST_REFACTOR = /^refactor\(tests?\) ?:/i;
const PREFIX = /^(?<name>[a-z][\w -]{0,20}?)!?(?:\((?<scope>[^()]{0,60})\))?!? ?[:：](?![:/])/i;
const TAG = /^\[(?<name>[^\]]{0,40})\](?!\()/;
const DECORATION = anyOf(
  [
    /^:[a-z_]{2,30}:/, // :memo:
    /^(?:[\s#>•:.)|–—\p{Extended_Pictographic}\p{Cf}]|\uFE0F|[-+] )/u,
    /^(?:task|step|phase|story) #?\d[\d.]*[a-z]?(?= ?[:.)–—-]| )/, // Task 2
    /^(?:task|subtask|step|todo|tdd|red|tdd red|conductor)(?: phase)?(?: ?:| [–—-] )/,
    /^(?:[a-z]{1,12}-|[a-z]{1,2})?\d[\d.]*[a-z]?(?:[:)]| (?!$))/, // 1.2, T003, US-003
    /^\((?:[a-z]|p\d|optional|tdd|red)\)/,
  ],
  'iu',
);

/** Takes ids, labels, tags and prefixes off the front of a line, and notes each kind that they state. */
function readFront(line: string): { stated: TaskKind[]; words: string } {
  const stated: TaskKind[] = [];
  const plain = line.replace(/\*|(?<!\w)__?|__?(?!\w)/g, '').replace(/[^\S\n]+/g, ' ');
  let words = plain.slice(0, MAX_CLAUSE);
  for (;;) {
    const prefix = PREFIX.exec(words);
    const found = (kindNamed(prefix?.groups?.name ?? '') && prefix) || TAG.exec(words) || DECORATION.exec(words);
    if (!found) return { stated, words: words + plain.slice(MAX_CLAUSE) };
    const { name = '', scope = '' } = found.groups ?? {};
    const kind = kindNamed(name);
    const isArea = ALSO_AN_AREA.test(name) && !/^[a-z]|\(/.test(found[0]);
    const isChore = (kind && CHORE_SCOPE.test(scope)) || CHORE_TAG.test(found[0]) || TEST_REFACTOR.test(found[0]);
    if (isChore) stated.push('chore');
    else if (kind && !isArea) stated.push(found[0].includes('!') ? 'behaviour' : kind);
    words = words.slice(found[0].length);
  }
}

// What the first words say

/** Phrases that the patterns below name in capitals. */
const PHRASES: Record<string, RegExp> = {
  WRITE: /add or update|add|write|create|update|improve|extend|expand/,
  EDIT: /fix|correct|clarify|revise|rewrite|refresh|reword|edit|tweak|polish|proofread|clean ?up|tidy(?: up)?/,
  REMOVE: /remove|delete|drop/,
  // The words of one object: what follows "and" could be a second task.
  THING: /(?:(?!and )\S+ )+/,
  // A few words before a noun. With "for" or "to" among them, the task would be about something else.
  SOME: /(?:(?!(?:for|to|in|on|of|from|with|and|or|when|that|by|as|via|per|see|using|following|matching|against) )\S+ ){0,4}/,
  // What shows that a noun has ended: "docs for", but not "docs endpoint".
  END: /$|:| \(| [—-] | (?:for|in|of|on|to|with|about|that|under|per|if|SHOWING)\b/,
  SHOWING: /covering|verifying|proving|asserting|explaining|describing/,
  CODE: /`[^` ]+`|\S+\(\)|\S*\w[_./]\w\S*/,
  SYMBOL: /`[\w.]+`|\S+\(\)|[a-z]+_\w+|\S+\.(?:[jt]sx?|py|go|rs|rb|java|kt)/,
  TIDY: /extract|move|split|inline|simplify|modularize|dedupe|deduplicate|consolidate|clean ?up|tidy(?: up)?/,
  UNIT: /(?:helper|service|component|function|method|class|module|constant|variable|import)(?:e?s)?|util\w*|logic/,
  LEVEL: /unit|integration|e2e|end-to-end|regression|contract|property(?:-based)?|snapshot|component|failing|missing/,
  SUITE: /\S*(?:[._](?:test|spec)|\btest_\w+)\.\w+/,
  PAGE: /readme|changelog|contributing|\S+\.(?:mdx?|rst)/,
  TEXTS: /PAGE|docs|documentation|docstrings?|(?:js|ts|java)docs?|(?:code|doc|jsdoc|inline) comments?/,
  // Unlike "docs", these cannot be a site with features of its own.
  PROSE:
    /(?:readme|changelog|changes|history|contributing|contributors)\.(?:md|rst)|readme|changelog|docstrings?|man page/,
  SLIP: /typos?|spelling|grammar|wording/,
  TOOL: /ci(?:\/cd)?|github actions?|dependabot|renovate|eslint|prettier|biome|ruff|mypy|linter|linting|pre-commit/,
  DOTFILE: /\.(?:\w+ignore|editorconfig|gitkeep|env\.example|(?:eslint|prettier|npm|nvm)rc[.\w]*|github\/\S+)/,
  FILE: /package\.json|pyproject\.toml|tsconfig\S*|docker(?:file|[ -]compose[.\w]*)|requirements\S*\.txt|gitignore|lock ?file|licen[sc]e/,
  SETUP: /(?:TOOL|DOTFILE|FILE)(?: (?:workflow|pipeline|job|config|configuration|file|hook)s?)?/,
  PIPELINE: /(?:the )?(?:ci(?: matrix| workflow| pipeline)?|test matrix|tox|DOTFILE)/,
  DEPS: /(?:(?:the|all|dev|npm|project|required|outdated|core) ){0,3}(?:deps|dependencies|dev-?dependencies|dev requirements)/,
  VERSION: /v?\d+\.\d+\.\d\S*|v\d[\d.]*/,
};

function phrased(...patterns: RegExp[]): RegExp {
  const names = new RegExp(Object.keys(PHRASES).join('|'), 'g');
  return new RegExp(anyOf(patterns).source.replace(names, (name) => `(?:${phrased(PHRASES[name] as RegExp).source})`));
}

interface Reading {
  kind: TaskKind;
  /** A first clause that says so. It is read in lower case, with no backticks around a file's name. */
  says: RegExp;
  /** Words that put such a clause in doubt. */
  unless: RegExp;
  /** A later clause that speaks of this is part of the same work. */
  topic: RegExp;
}

const READINGS: Reading[] = [
  {
    kind: 'manual',
    says: phrased(
      /^manually (?:verify|test|check|confirm|inspect|smoke.test)\b/,
      /^(?:do |run |perform )?(?:a )?manual (?:smoke )?(?:test|tests|testing|qa)END/,
      /^(?:verify|test|check) (?:it )?(?:manually|by hand)\b|^(?:user )?manual verification(?:$| ['"‘“])/,
    ),
    unless: /\b(?:button|endpoint|should)\b/,
    topic: /\b(?:verify|check|confirm)/,
  },
  {
    kind: 'tests',
    says: phrased(
      /^(?:WRITE|implement|develop) (?:LEVEL(?:,| and| &) )*SOME(?:tests|test(?:ing)? (?:cases?|suite|coverage))END/,
      /^WRITE (?:an? |one |SOMELEVEL )?test(?: file| case)?(?:END| CODE)/,
      /^WRITE SUITEEND|^write SOMEtestEND/,
      /^(?:LEVEL(?:,| and| &) )*LEVEL tests?END/,
      /^(?:more )?tests for |^more tests$|^test that |^cover .* with (?:LEVEL )?tests$/,
      /^test .*(?:SUITE|(?:edge cases|scenarios|behaviou?r)$)/,
      /^(?:increase|improve|raise) (?:the )?(?:LEVEL )?(?:test|code) coverageEND/,
    ),
    unless: /\b(?:a\/b|ab|lab|practice|speed|self|run|running|runner)\b[ -]tests?|tests? to (?:the|a|ci) |\bfixing /,
    topic: anyOf([
      /\b(?:test|specs?\b|assert|mock|fixture|cover|cases?\b|scenario|expect)|^validate /,
      /^(?:it|they|these) (?:must|should|will) (?:all )?fail(?: for now| at first| first| initially)?$/,
    ]),
  },
  {
    kind: 'docs',
    says: phrased(
      /^document (?:(?:the|an?|all|any|each|every|our|how|why|what|when|which|that|new)\b|--\w|`|CODE)/,
      /^document (?:.* )?(?:\w*commands|flags|usage|architecture|variables|behaviou?r|syntax|requirements)END/,
      /^document (?:.* )?in SOMETEXTS\b/,
      /^(?:WRITE|EDIT) SOMETEXTS(?:END| section| examples?| and TEXTS)/,
      /^WRITE SOME(?:user|usage|migration|upgrade|setup|install\w*|deployment|troubleshooting|developer) guideEND/,
      /^(?:(?:WRITE|EDIT) THING(?:in|to)|REMOVE .* from) (?:the )?PROSE(?:$| (?:of|for) SOMECODE(?: and CODE)?$)/,
      /^(?:WRITE|EDIT|REMOVE) THINGsection (?:of|in|from) (?:the )?(?:PROSE|docs|documentation)$/,
      /^(?:WRITE|EDIT) SOME(?:changelog entr(?:y|ies)|install(?:ation)? instructions)(?:$| for )/,
      /^add THING?(?:usage|notes?|examples?|sections?|links?) (?:in|to) SOMETEXTS$/,
      /^(?:mention|explain|describe|clarify) .* in SOMETEXTS$/,
      /^(?:fix|correct) SOME(?:SLIP|links?) in SOMETEXTS$/,
      /^(?:(?:fix|correct) SOME)?SLIP in (?:an? |the )?(?:comments?|TEXTS)$/,
      /^TEXTS(?: updates?| updated| fix(?:es)?| improvements| clean.?up| tweaks?| SLIP)?$/,
    ),
    unless: anyOf([
      /\b(?:swagger|openapi|support for|pars(?:e|er|ing)|render|emit|export|generat|automatically)/,
      /\b(?:button|should|fails?|crash\w*)\b/,
      /(?:ed|shown|given) in | according to /, // "As described in the README" points to a page, and changes none.
    ]),
    topic: phrased(
      /\b(?:TEXTS|link|section|example|guide|note|diagram|instruction|screenshot|description)s?\b/,
      /^fix SOMESLIP$/,
    ),
  },
  {
    kind: 'chore',
    says: phrased(
      /^(?:bump|upgrade|downgrade) (?:the )?\S+ (?:from \S+ )?to v?\d[\w.-]*(?:$| in )/,
      /^(?:update|pin|bump|upgrade) SOME(?:from \S+ )?to VERSION$/,
      /^(?:upgrade|downgrade|bump) (?:`[a-z][\w-]*`|@\S+)$|^(?:upgrade|bump|pin) (?:to )?\S+(?:@|==)v?\d\S*$/,
      /^bump .*\bthe \S+ group (?:with|across|in) |^update \S+ requirement from \S+ to \S+$|^pre-commit autoupdate$/,
      /^(?:update|upgrade|bump|pin|install|remove unused) DEPS(?:$| in | to (?:the|their|latest))/,
      /^(?:(?:prepare|cut|tag|bump(?: to)?) (?:the )?)?(?:release )?(?:version )?VERSION(?: released?)?$|^release v?\d[\d.]+$/,
      /^(?:bump (?:the )?version|version bump)(?:$| to | from | in |:? VERSION)/,
      /^(?:WRITE|set ?up|initialize|configure|fix|upgrade|bump) (?:an? |the )?(?:SETUP,? (?:and )?){0,3}SETUPEND/,
      /^(?:fix|resolve) (?:the |all )?(?:TOOL|lint|typescript) (?:error|warning|issue)s?END/,
      /^(?:fix|run|apply) (?:the )?(?:code )?(?:formatting|formatter|lint|indentation|code style|prettier|black|gofmt)$/,
      /^(?:add THINGto|REMOVE THINGfrom) PIPELINE$/,
      /^add (?:missing )?type (?:hints|annotations)END/,
      /^(?:create|set ?up) SOME(?:project|directory|folder) structure(?:$| per | \(| and DEPS$)/,
      // Work on the tests that adds none.
      /^(?:REMOVE|use|replace|avoid) THING(?:in|from) (?:the )?(?:tests|test suite|SUITE)$/,
      /^(?:REMOVE|skip|disable) (?:an? |the )?(?:flaky|duplicated?|redundant|obsolete) SOMEtests?END/,
      /^skip SOMEtests? (?:on|in) (?:ci|windows|macos|linux|(?:node|python) v?\d\S*)$/,
      /^(?:refactor|simplify|clean ?up|tidy(?: up)?|speed up|parametri[sz]e) (?:the )?(?:LEVEL )?(?:tests|test suite)$/,
    ),
    unless:
      /\b(?:timeout|limit|size|max|min|retries|rate|count|price|fee|tax|default|ttl|api|schema|protocol|users?)\b/,
    topic: phrased(/\b(?:config|depend|version|workflow|job|step|script|format|director|folder|test)|\bTOOL\b/),
  },
  {
    kind: 'refactor',
    says: phrased(
      /^refactor\b|^(?:minor |small |code )?refactor(?:s|ings?)$|^(?:code clean.?up|clean ?up (?:the )?code)$/,
      /^rename (?:\S+ to \S+$|CODE to |SOMEUNIT(?:$| (?:\S+ )?to | in | for clarity$))/,
      /^TIDY SOMEUNIT(?:$| (?:in|into|to|out of) )/,
      /^(?:simplify|clean ?up|tidy(?: up)?) SYMBOL$|^make SYMBOL (?:easier to (?:read|follow|maintain)|more readable)$/,
      /^(?:extract|move|split|dedupe) .* (?:into|to) (?:SOMEUNIT|(?:its|their) own files?)$/,
      /^TIDY (?:\S+\(\)|`?\S+\.(?:[jt]sx?|py|go|rs|rb|java|kt)`?)(?:$| (?:into|to|from) )/,
      /^(?:remove|delete|TIDY) (?:the )?(?:unused|dead|duplicated?) (?:code|CODE|SOMEUNIT)(?:$| (?:in|into|from) )/,
    ),
    unless: anyOf([
      /(?:^| )[`'"]?(?:--?|\/)\w|["“]/, // A flag, a route or a label is there for users.
      /^(?!refactor).*\b(?:flag|option|command|endpoint|route|url|api|key|column|field|setting|env)s?\b/,
      /^(?!refactor).*\b(?:environment|button|label|tab|payment|output|response|message|public)s?\b/,
      /\b(?:support|allow|enable|handle|fix|new|so|should|must|when|fails?|breaks?|crash\w*|adding|instead)\b/,
      /^refactor.* to (?!use |reduce |share |remove dup|improve read|be more read)/,
      /^refactor.* (?:for (?!readab|clarity|maintainab)|with )/,
    ]),
    topic: phrased(
      /\b(?:tests?|exports|callers?|references|old|duplicat\w+|same|unchanged|identical|still|not change)\b/,
      /^(?:create|update|remove|delete) SOME(?:UNIT|CODE)(?!\S)/,
    ),
  },
];

function readingOf(clause: string): Reading | undefined {
  const said = clause.slice(0, MAX_CLAUSE).replace(/`([^` ]*[./][^` ]*)`/g, '$1');
  return READINGS.find(({ says, unless }) => says.test(said) && !unless.test(said));
}

// What the rest says

const WORK =
  'add|implement|fix|support|make|allow|let|enable|disable|handle|return|show|display|print|reject|accept|' +
  'throw|change|introduce|build|expose|prevent|stop|send|cache|retry|validate|correct|resolve|address|enforce|' +
  'integrate|wire|drop|create|update|remove|delete|replace';
/** A known verb, or any word with an object after it, as in "round the total". */
const ORDER = `(?:(?:${WORK}) |[a-z]+ (?:an?|the|it|them|any|new)\\b)`;
const VERBS = `${WORK}|bump|upgrade|downgrade|improve|refactor|rename|simplify|clarify|clean|tidy|edit|tweak|skip|pin`;
/** Commit subjects say "adds" or "added" for "add". Some of the forms made here are not words, which does no harm. */
const PLAIN_VERB = new Map(
  VERBS.split('|').flatMap((verb) => {
    const stem = verb.replace(/e$/, '').replace(/y$/, 'i');
    return [`${verb}s`, `${stem}es`, `${stem}ed`, `${verb}${verb.at(-1)}ed`].map((form) => [form, verb] as const);
  }),
);
const FIRST_WORD = /(?<=^|\n|[;:,.!?&+–—-] |\(|\b(?:and|then|but|also|plus) )[a-z]+(?= )/g;
const HARMLESS = anyOf([
  /^(?:keep|leave|preserve|run|verify|check|confirm|test|document|explain|describe|mention|make sure)\b/,
  /^(?:see|read|follow|use|move|extract|rename|split|put)\b/,
  /^(?:as|in|on|at|of|to|for|from|with|if|when|after|before|all|both|is|are|has|that)\b/,
]);
const CLAUSE_BREAK = new RegExp(
  `[\\n;]|[.!?] |(?:[,:] | (?:and|then|but|also|plus|[&+–—-]) | \\()(?=(?:also )?${ORDER})`,
);
const ASKS = new RegExp(`^${ORDER}|\\b(?:should|must|needs? to|has to|now|crash(?:es)?|bug)\\b`);
/** These ask for behaviour even where they speak of the task's topic. */
const ASKS_OUTRIGHT = anyOf([
  /^fix (?!.*\b(?:typo|link|spelling|lint|format|import|type error)s?\b)/,
  /^(?:make|implement|write) (?!sure).*\bpass$/,
  /\b(?:should|must|will) (?:now|also|no longer)\b/,
  /^as an? (?:user|customer|visitor)\b/,
]);

/** Only a text that starts so is changed: in "add a test: rejects blank names", the second verb asks for nothing. */
function asOrders(text: string): string {
  if (!PLAIN_VERB.has(/^[a-z]*/.exec(text)?.[0] ?? '')) return text;
  return text.replace(FIRST_WORD, (word) => PLAIN_VERB.get(word) ?? word);
}

function clausesOf(text: string): string[] {
  return asOrders(text.toLowerCase().replace(/[^\S\n]+/g, ' '))
    .split(CLAUSE_BREAK)
    .map((clause) => clause.trim().replace(/(?: \(#\d{1,9}\)|[.!])$/, ''));
}

function asksForMore(clause: string, { topic }: Reading): boolean {
  const words = clause.replace(/\*/g, '').replace(/^(?:\[x\]|[\W\d]|(?:also|then|please|and|finally)\b)+/, '');
  if (readingOf(words)) return false;
  if (ASKS_OUTRIGHT.test(words)) return true;
  // The topic must be what is asked for: "add coupons, with tests" is not about tests.
  return ASKS.test(words) && !HARMLESS.test(words) && !topic.test(words.replace(/(?:,| with) .*/, ''));
}
