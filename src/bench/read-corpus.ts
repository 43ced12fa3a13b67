import { Corpus, Episode, type Report } from '../../schemas/bench.js';
import { RequestError } from '../support/errors.js';
import { isRecord } from '../validation/explain.js';
import { decodeBody, parseJson } from '../validation/input.js';
import { parseOrSkip } from '../validation/json.js';
import { type Checked, validator } from '../validation/validator.js';
import { compareLoops } from './compare.js';

const checkCorpus = validator(Corpus, 'The corpus');
const checkEpisode = validator(Episode, 'An episode');

/** Reads `{corpus, episodes}`, a bare array of episodes, or JSON Lines. The text itself says which it is. */
export function readCorpus(bytes: Uint8Array): Corpus {
  const text = decodeBody(bytes).trimEnd();
  if (text === '' || hasLinesOfJson(text)) return { episodes: readLines(text) };
  const document = parseJson(text);
  if (isEpisode(document)) return { episodes: [accept(checkEpisode(document))] };
  return accept(checkCorpus(Array.isArray(document) ? { episodes: document } : document));
}

function isEpisode(value: unknown): boolean {
  return isRecord(value) && ('turns' in value || 'id' in value) && !('episodes' in value);
}

/** One JSON document cannot go on after a line that is whole by itself, whatever keys that line has. */
function hasLinesOfJson(text: string): boolean {
  const [firstLine = '', nextLine] = text.trimStart().split(/[\r\n]/, 2);
  return nextLine !== undefined && parseOrSkip(firstLine) !== undefined;
}

function readLines(text: string): Episode[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const where = `Line ${index + 1}`;
    return line.trim() ? accept(checkEpisode(parseJson(line, where)), `${where}: `) : [];
  });
}

function accept<T>(checked: Checked<T>, where = ''): T {
  if (checked.fault !== undefined) throw new RequestError(400, where + checked.fault);
  return checked.value;
}

export async function scoreBytes(bytes: Uint8Array): Promise<Report> {
  const { corpus, episodes } = readCorpus(bytes);
  return compareLoops(episodes, { corpus: corpus?.trim() || undefined });
}
