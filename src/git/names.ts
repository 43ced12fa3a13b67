import { isUtf8 } from 'node:buffer';

// A file's name is any bytes. Those of a name that is not UTF-8 are carried as private-use characters, one a byte,
// so that paths stay well-formed text, and no two names become one.
const FIRST_STAND_IN = 0x10_fe00;
const STAND_IN = /([\u{10FE80}-\u{10FEFF}])/u;

export function decodeName(bytes: Buffer): string {
  const text = bytes.toString();
  if (isUtf8(bytes) && !STAND_IN.test(text)) return text;
  return Array.from(bytes, (byte) => String.fromCodePoint(byte < 0x80 ? byte : FIRST_STAND_IN + byte)).join('');
}

/** A path as the file system must be given it. It stays text unless a name in it is not UTF-8. */
export function onDisk(path: string): string | Buffer {
  const parts = path.split(STAND_IN);
  if (parts.length === 1) return path;
  return Buffer.concat(
    parts.map((part, index) =>
      index % 2 ? Buffer.of((part.codePointAt(0) ?? 0) - FIRST_STAND_IN) : Buffer.from(part),
    ),
  );
}
