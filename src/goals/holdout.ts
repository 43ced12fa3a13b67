import { type Holdout, MAX_HOLDOUT_BYTES, MAX_HOLDOUT_FILES } from '../../schemas/holdout.js';
import { RequestError } from '../support/errors.js';
import { quote } from '../support/text.js';

const MAX_PATH_BYTES = 1000;
const MAX_NAME_BYTES = 255;

/** The files by their plain paths. Throws unless each can be written inside a checkout, and all are within the limits. */
export function checkedHoldout(holdout: Holdout): Holdout {
  const files = Object.entries(holdout).map(([path, text]): [string, string] => [path.replace(/^(\.\/)+/, ''), text]);
  if (files.length === 0) throw new RequestError(400, 'holdout has no file. Add one, or leave it out.');
  if (files.length > MAX_HOLDOUT_FILES)
    throw new RequestError(400, `holdout has ${files.length} files, and the limit is ${MAX_HOLDOUT_FILES}.`);
  if (files.reduce((sum, [, text]) => sum + Buffer.byteLength(text), 0) > MAX_HOLDOUT_BYTES)
    throw new RequestError(400, `holdout is over the limit of ${MAX_HOLDOUT_BYTES / 1024} KiB.`);

  const paths = files.map(([path]) => path);
  for (const [index, path] of paths.entries()) {
    const fault = faultOf(path, paths.toSpliced(index, 1));
    if (fault) throw new RequestError(400, `holdout: the path ${quote(path)} ${fault}.`);
  }
  return Object.fromEntries(files);
}

function faultOf(path: string, others: string[]): string | undefined {
  const names = path.split('/');
  if (/[\\\p{Cc}\p{Cs}]/u.test(path)) return 'has a backslash or a control character. Put / between folders';
  if (names.some((name) => /^\.{0,2}$/.test(name))) return "must lead from the checkout's root to a file, with no ..";
  if (names.some((name) => name.toLowerCase() === '.git')) return 'must not lead into .git';
  if (Buffer.byteLength(path) > MAX_PATH_BYTES || names.some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES))
    return 'is too long';
  if (others.includes(path)) return 'is given twice';
  return others.some((other) => other.startsWith(`${path}/`)) ? 'is both a file and a folder' : undefined;
}
