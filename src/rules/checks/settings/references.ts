import { posix } from 'node:path';
import { INTERPRETER, SHELL } from '../../../project/commands/programs.js';
import { namesIn } from '../../../project/commands/shell.js';
import { importsOf } from '../../../project/syntax/imports.js';
import { EXCEPTIONS } from './harmless.js';

/** A name in a command or file that may be a path, and what the check would use that file for. */
export interface Reference {
  name: string;
  use: 'script' | 'settings' | 'import' | 'exceptions';
}

const SETTINGS_FLAG =
  /^(-[cpfr]|--(?:[\w-]*(?:config|rcfile|rules?dir|ignore-path|baseline)[\w-]*|project|settings|file|require|import|plugin))$/;
const SETTINGS_NAME = /\.(jsonc?|ya?ml|toml|ini|cfg|conf|mk|neon|xml)$|config|(^|\/)\.|rc$/;
const EXTENDS =
  /\b(?:extends?|extend[-_]config|inherit_from|includes|preset|plugins|load-plugins|baseline|config[-_]?[fF]ile|configLocation|suppressionsLocation)["']?\s?[:=>]\s?(\[[^\]]{0,2000}\]|(?:\s{1,20}- .{1,200}){1,20}|\s?[^\s,<]{1,200})/g;

/** Only a word in a telling position counts, since a source file that is taken for settings could never be fixed. */
export function settingsNamedIn(text: string): Reference[] {
  const isSettings = (name: string, flag = ''): boolean =>
    SETTINGS_FLAG.test(flag) && (flag.length > 2 || SETTINGS_NAME.test(name));
  const settings = namesIn(text).filter((name, at, names) => isSettings(name, names[at - 1]));
  return [...settings.map((name): Reference => ({ name, use: 'settings' })), ...exceptionsIn(text)];
}

/** What a text that is no shell script seems to run. */
export function scriptsNamedIn(text: string): Reference[] {
  const isScript = (name: string, before = ''): boolean =>
    /^\.\/|\.(ba)?sh$/.test(name) ||
    SHELL.test(before) ||
    INTERPRETER.test(before) ||
    (before === 'run' && name.includes('/'));
  const names = namesIn(text).filter((name) => !name.startsWith('-'));
  return names.filter((name, at) => isScript(name, names[at - 1])).map((name) => ({ name, use: 'script' }));
}

/** What a settings file or a script builds on. */
export function referencesInFile(path: string, text: string): Reference[] {
  const extended = [...text.matchAll(EXTENDS)].flatMap(([, list = '']) => namesIn(list));
  const imported = importsOf(path, text).map((name) => (path.endsWith('.py') ? name.replaceAll('.', '/') : name));
  return [
    ...extended.map((name): Reference => ({ name, use: 'settings' })),
    ...imported.map((name): Reference => ({ name, use: 'import' })),
    ...exceptionsIn(text),
  ];
}

function exceptionsIn(text: string): Reference[] {
  const isList = (name: string): boolean =>
    EXCEPTIONS.test(name) && /^\.[\w-]+$|\.(txt|json|ya?ml|toml|lst|list|xml)$/.test(name);
  return namesIn(text)
    .filter((word) => isList(posix.basename(word)))
    .map((name) => ({ name, use: 'exceptions' }));
}
