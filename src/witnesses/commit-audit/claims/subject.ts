/** A commit subject without its decoration, in lower case and without accents. */
export interface Subject {
  /** A conventional type such as `fix`, or the one that a gitmoji stands for. */
  type?: string;
  /** Scopes and areas, as in `fix(parser):`, `[docs]` and `README:`. */
  labels: string[];
  words: string;
}

const TYPES: Record<string, string> = {
  feat: 'feat feature ✨ :sparkles:',
  fix: 'fix bugfix hotfix bug security 🐛 🚑 🩹 🔒 :bug: :ambulance:',
  perf: 'perf ⚡',
  refactor: 'refactor ♻',
  test: 'test tests tst 🧪 :test_tube:',
  docs: 'docs doc 📝 📚 📖 💡 ✏ 📄 :memo: :books: :bulb: :pencil: :pencil2:',
  style: 'style fmt lint 🎨 🚨 :art:',
  chore: 'chore maint release 🔖 🎉 🙈 🧹 :bookmark: :tada:',
  build: 'build ci deps',
  wip: 'wip draft 🚧 :construction:',
};
const TYPE_OF = new Map(
  Object.entries(TYPES).flatMap(([type, names]) => names.split(' ').map((name) => [name, type] as const)),
);

const EMOJI = /^(:[a-z0-9_+-]+:|\p{Extended_Pictographic})[\uFE0F\u200D]*/u;
const TICKET_OR_FIXUP = /^(?:(?:fixup|squash|amend)!|(?:[a-z][a-z0-9]+-|#)\d+:?(?= )|[-*:|–—]+(?= ))/;
const BRACKETED = /^[[(【]([^\])】]{1,40})[\])】]:?/;
const PREFIX = /^([^\s:()!]{1,40})(?:\(([^)]{0,60})\))?!? ?:(?!\/\/|:)/;
const TRAILING_NOTE = / ?(\(#\d+\)|[,.] (fix|close|resolve)[esd]* #\d+|\[(skip ci|ci skip)\])/g;

export function parseSubject(line: string): Subject {
  const plain = line
    .slice(0, 300)
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase();
  let words = plain.replace(TRAILING_NOTE, '').replace(/\s+/g, ' ').trim();
  let written: string | undefined;
  let pictured: string | undefined;
  const labels: string[] = [];
  for (;;) {
    const emoji = EMOJI.exec(words);
    const found = emoji ?? TICKET_OR_FIXUP.exec(words) ?? BRACKETED.exec(words) ?? PREFIX.exec(words);
    if (!found) break;
    const [prefix, name, scope] = found;
    const type = TYPE_OF.get(name ?? '');
    if (emoji) pictured ??= type;
    else if (type && (!written || type === 'wip')) written = type;
    else if (name) labels.push(name);
    if (scope) labels.push(scope);
    words = words.slice(prefix.length).trim();
  }
  return { type: written ?? pictured, labels, words };
}
