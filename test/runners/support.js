import { runnersFor } from '#src/runners/index.js';
import { entryOf } from '#src/trees/layout.js';

/** The runners of a command in a tree of `files`, where an object stands for its JSON. */
export async function runnersOf(command, files, more = {}) {
  const layout = new Map(Object.entries(files).map(([path, text]) => [path, entryOf(Buffer.from(textOf(text)))]));
  const read = async (entry) => entry?.content.toString() ?? '';
  return { layout, runners: await runnersFor({ command, junit: 'junit.xml', ...more }, layout, read) };
}

export function textOf(content) {
  return typeof content === 'string' ? content : JSON.stringify(content);
}
