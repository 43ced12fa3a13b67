import { randomUUID } from 'node:crypto';
import { rmSync, type WriteFileOptions, writeFileSync } from 'node:fs';

/** The file appears whole. As `putInPlace`, `linkSync` fails where it is there already, and `renameSync` replaces it. */
export function writeWhole(
  file: string,
  text: string,
  putInPlace: (draft: string, file: string) => void,
  options?: WriteFileOptions,
): void {
  const draft = `${file}.${randomUUID()}`;
  try {
    writeFileSync(draft, text, options);
    putInPlace(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
