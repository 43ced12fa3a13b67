import { entryOf, textOfFile } from '#src/project/trees/layout.js';

export const read = async (entry) => (entry?.content ? textOfFile(entry.content) : '');

/** A null takes a file away. */
export function layoutOf(files = {}) {
  const present = Object.entries(files).filter(([, text]) => text !== null);
  return new Map(present.map(([path, text]) => [path, entryOf(Buffer.from(textOf(text)))]));
}

/** An object stands for its JSON. */
export function textOf(content) {
  return typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
}
