import { isUtf8 } from 'node:buffer';

// A file's name and its content are any bytes. Where they are not UTF-8, each byte past ASCII is carried as a
// private-use character, so that the text is well formed and gives the same bytes back.
const FIRST_STAND_IN = 0x10_fe00;
const STAND_IN = /[\u{10FE80}-\u{10FEFF}]/u;

export function decodeLossless(bytes: Buffer): string {
  const text = bytes.toString();
  if (isUtf8(bytes) && !STAND_IN.test(text)) return text;
  const standIn = (byte: string): string => String.fromCodePoint(FIRST_STAND_IN + byte.charCodeAt(0));
  return bytes.toString('latin1').replace(/[\x80-\xff]/g, standIn);
}

export function encodeLossless(text: string): Buffer {
  const byteOf = (standIn: string): Buffer => Buffer.of((standIn.codePointAt(0) ?? 0) - FIRST_STAND_IN);
  const parts = text.split(new RegExp(`(${STAND_IN.source})`, 'u'));
  return Buffer.concat(parts.map((part, index) => (index % 2 ? byteOf(part) : Buffer.from(part))));
}

/** A path as the file system must be given it. It stays text unless a name in it is not UTF-8. */
export function onDisk(path: string): string | Buffer {
  return STAND_IN.test(path) ? encodeLossless(path) : path;
}
