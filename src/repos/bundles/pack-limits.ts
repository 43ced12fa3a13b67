import { createInflate } from 'node:zlib';
import type { RequestError } from '../../support/errors.js';
import { type Bundle, badBundle } from './format.js';

const MIB = 1024 * 1024;
export const PACK_LIMITS = { objects: 200_000, objectBytes: 100 * MIB, totalBytes: 512 * MIB };

const PACK_HEADER_BYTES = 12;
const OFFSET_DELTA = 6;
const ID_DELTA = 7;

/**
 * Refuses a pack that would inflate past the limits, before git spends memory on it. git can limit only the packed
 * size, and a delta of a few bytes can spell out gigabytes. The layout is that of gitformat-pack(5).
 */
export async function checkPackLimits({ pack, format }: Bundle, limits = PACK_LIMITS): Promise<void> {
  if (pack.length < PACK_HEADER_BYTES || pack.toString('latin1', 0, 4) !== 'PACK') throw damaged();
  const count = pack.readUInt32BE(8);
  if (count > limits.objects) throw badBundle(`holds more than ${limits.objects} objects, which is the limit`);

  let total = 0;
  const spend = (size: number): void => {
    total += size;
    if (size > limits.objectBytes) throw badBundle(`holds an object over the limit of ${limits.objectBytes / MIB} MiB`);
    if (total > limits.totalBytes) throw badBundle(`inflates past the limit of ${limits.totalBytes / MIB} MiB`);
  };

  const idBytes = format === 'sha1' ? 20 : 32;
  let at = PACK_HEADER_BYTES;
  for (let index = 0; index < count; index++) {
    const type = ((pack[at] ?? 0) >> 4) & 7;
    const { value: size, next } = readNumber(pack, at, 4);
    spend(size);
    at = type === OFFSET_DELTA ? readNumber(pack, next).next : next + (type === ID_DELTA ? idBytes : 0);
    const { start, packedBytes } = await skipDeflated(pack.subarray(at), size);
    // A delta opens with the sizes of its base and of its result.
    if (type === OFFSET_DELTA || type === ID_DELTA) spend(readNumber(start, readNumber(start, 0).next).value);
    at += packedBytes;
  }
  if (at + idBytes !== pack.length) throw damaged();
}

function damaged(): RequestError {
  return badBundle('is damaged or cut short');
}

/** Seven bits a byte, lowest first, for as long as the top bit is set. */
function readNumber(bytes: Buffer, from: number, firstBits = 7): { value: number; next: number } {
  let value = 0;
  let scale = 1;
  for (const [index, byte] of bytes.subarray(from, from + 10).entries()) {
    const range = 2 ** (index === 0 ? firstBits : 7);
    value += (byte % range) * scale;
    scale *= range;
    if (byte < 0x80) return { value, next: from + index + 1 };
  }
  throw damaged();
}

/** Inflates one object and keeps only its start. Nothing but inflating tells where it ends. */
async function skipDeflated(bytes: Buffer, size: number): Promise<{ start: Buffer; packedBytes: number }> {
  const inflate = createInflate({ chunkSize: Math.min(size + 64, MIB) }).end(bytes);
  let start: Buffer | undefined;
  let inflated = 0;
  try {
    for await (const chunk of inflate) {
      start ??= chunk;
      inflated += chunk.length;
      if (inflated > size) break;
    }
  } catch {
    throw damaged();
  }
  if (inflated !== size) throw damaged();
  return { start: start ?? Buffer.alloc(0), packedBytes: inflate.bytesWritten };
}
