import { type Grammar, grammarOf } from '../parse.js';
import { go } from './go.js';
import { java } from './java.js';
import { javascript } from './javascript.js';
import type { Language } from './language.js';
import { python } from './python.js';
import { rust } from './rust.js';

const LANGUAGES: Partial<Record<Grammar, Language>> = {
  javascript,
  typescript: javascript,
  tsx: javascript,
  python,
  go,
  rust,
  java,
};

export function languageOf(path: string): Language | undefined {
  const grammar = grammarOf(path);
  return grammar && LANGUAGES[grammar];
}
