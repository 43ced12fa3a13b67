import { RequestError } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import type { ObjectFormat } from '../bare.js';

/** A git bundle, as gitformat-bundle(5) lays it out. The names of its refs are dropped: it can move no branch. */
export interface Bundle {
  bytes: Buffer;
  format: ObjectFormat;
  /** Commits that it builds on and does not hold. */
  prerequisites: string[];
  /** Commits, or tags of commits. */
  tips: string[];
  pack: Buffer;
}

export type BundleHeader = Pick<Bundle, 'prerequisites' | 'tips'>;

export const MAX_BUNDLE_BYTES = 64 * 1024 * 1024;
export const MAX_HEADER_BYTES = 1024 * 1024;
const MAX_IDS = 1000;

export function badBundle(cause: string): RequestError {
  return new RequestError(422, `The bundle ${cause}.`);
}

export function parseBundle(bytes: Buffer): Bundle {
  if (bytes.length > MAX_BUNDLE_BYTES) throw badBundle('is over the limit of 64 MiB');
  if (!/^# v[23] git bundle\n/.test(bytes.toString('latin1', 0, 16))) {
    throw new RequestError(422, 'The body is not a git bundle. Send the bytes that git bundle create writes.');
  }
  const end = bytes.subarray(0, MAX_HEADER_BYTES).indexOf('\n\n');
  if (end < 0) throw badBundle('is cut short, or its header is over the limit of 1 MiB');

  let format: ObjectFormat = 'sha1';
  const prerequisites = new Set<string>();
  const tips = new Set<string>();
  for (const line of bytes.toString('latin1', 0, end).split('\n').slice(1)) {
    if (line === '@object-format=sha256') format = 'sha256';
    else if (line.startsWith('@filter=')) throw badBundle('was made with a filter, so it lacks some of its files');
    else if (line !== '@object-format=sha1') {
      const [, minus, id] = /^(-?)([0-9a-f]{40}|[0-9a-f]{64})(?: |$)/.exec(line) ?? [];
      if (!id) throw badBundle(`has a header line that cannot be read: ${quote(line, 80)}`);
      (minus ? prerequisites : tips).add(id);
    }
  }
  if (tips.size === 0) throw badBundle('names no commit');
  if (tips.size + prerequisites.size > MAX_IDS) throw badBundle(`names more than ${MAX_IDS} heads and prerequisites`);
  return { bytes, format, prerequisites: [...prerequisites], tips: [...tips], pack: bytes.subarray(end + 2) };
}
