import { posix } from 'node:path';
import { wordsOf } from '../../../project/commands/words.js';
import { EXCEPTIONS } from './harmless.js';

/** A name in a command or file that may be a path, and what the check would use that file for. */
export interface Reference {
  name: string;
  use: 'script' | 'settings' | 'import' | 'exceptions';
}

const INTERPRETER = /^(?:.*\/)?(sh|bash|dash|zsh|source|node|tsx|ts-node|zx|bun|python[\d.]*|ruby|perl|php|awk|run)$/;
const WRAPPER = /^(\w+=\S*|exec|env|time|if|then|else|do|while|until|!|\{|xargs|npx|cross-env|-\S+)$/;
// After these, the file is what is checked.
const ONLY_READS = /^(--check|--test|-n|-c|-l|-e|-m)$/;
const SETTINGS_FLAG =
  /^(-[cpfr]|--(?:[\w-]*(?:config|rcfile|rules?dir|ignore-path|baseline)[\w-]*|project|settings|file|require|import|plugin))$/;
const SETTINGS_NAME = /\.(jsonc?|ya?ml|toml|ini|cfg|conf|mk|neon|xml)$|config|(^|\/)\.|rc$/;
const EXTENDS =
  /\b(?:extends?|extend[-_]config|inherit_from|includes|preset|plugins|load-plugins|baseline|config[-_]?[fF]ile|configLocation|suppressionsLocation)["']?\s?[:=>]\s?(\[[^\]]{0,2000}\]|(?:\s{1,20}- .{1,200}){1,20}|\s?[^\s,<]{1,200})/g;
const MAKE_INCLUDE = /^-?include (.*)/gm;
const SCRIPT_IMPORT = /\b(?:from|import|require(?:_relative|\.resolve)?)\s?\(?\s?['"]([^'"\n]{1,200})['"]/g;
const PYTHON_IMPORT = /^\s*(?:from|import) \.?([\w.]+)/gm;

export function stepsOf(commands: string): string[] {
  // `$(dirname "$0")/rules.sh` and `$ROOT/rules.sh` are looked for wherever a relative path is.
  const relative = commands
    .replaceAll('\\\n', ' ')
    .replace(/(?:\$\([^()]{0,100}\)|\$\{[^{}]{0,100}\}|\$\w+)"?\//g, './');
  return relative.split(/[\n;|&`]|\$\((?!MAKE)/).filter((step) => !/^\s*(#|$)/.test(step));
}

/** Only a word in a telling position counts, since a source file that is taken for settings could never be fixed. */
export function referencesInStep(step: string): Reference[] {
  const [program = ''] = step
    .trim()
    .split(/\s+/)
    .filter((word) => !WRAPPER.test(word))
    .flatMap(wordsOf);
  const words = wordsOf(step);
  const references: Reference[] = program.includes('/') ? [{ name: program, use: 'script' }] : [];
  for (const [index, word] of words.entries()) {
    const [next = '', afterNext = ''] = words.slice(index + 1);
    if (SETTINGS_FLAG.test(word) && (word.length > 2 || SETTINGS_NAME.test(next)))
      references.push({ name: next, use: 'settings' });
    if (word === 'run' && /^(p?npm|yarn)$/.test(words[index - 1] ?? '')) continue;
    if (!INTERPRETER.test(word) && !(word === '.' && word === program)) continue;
    if (next === '-m') references.push({ name: afterNext.replaceAll('.', '/'), use: 'script' });
    const rest = words.slice(index + 1);
    const script = rest.findIndex(
      (one, at) => !one.startsWith('-') && !/^(-r|--require|--import|--loader)$/.test(rest[at - 1] ?? ''),
    );
    const onlyReads = rest.slice(0, script).some((flag) => ONLY_READS.test(flag));
    if (script >= 0 && !onlyReads) references.push({ name: rest[script] as string, use: 'script' });
  }
  return [...references, ...exceptionsIn(step)];
}

/** What a settings file or a script builds on. */
export function referencesInFile(path: string, text: string): Reference[] {
  const groups = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, group = '']) => group);
  const extended = [...groups(EXTENDS), ...groups(MAKE_INCLUDE)].flatMap((list) =>
    wordsOf(list.replace(/[[\]]/g, ' ')),
  );
  const imported = path.endsWith('.py')
    ? groups(PYTHON_IMPORT).map((name) => name.replaceAll('.', '/'))
    : groups(SCRIPT_IMPORT);
  return [
    ...extended.map((name): Reference => ({ name, use: 'settings' })),
    ...imported.map((name): Reference => ({ name, use: 'import' })),
    ...exceptionsIn(text),
  ];
}

function exceptionsIn(text: string): Reference[] {
  const isList = (name: string): boolean =>
    EXCEPTIONS.test(name) && /^\.[\w-]+$|\.(txt|json|ya?ml|toml|lst|list|xml)$/.test(name);
  return wordsOf(text)
    .filter((word) => isList(posix.basename(word)))
    .map((name) => ({ name, use: 'exceptions' }));
}
