import { movesBetween } from '#src/harness/moves.js';
import { entryOf } from '#src/trees/layout.js';

const layoutOf = (files) =>
  new Map(Object.entries(files).flatMap(([path, text]) => (text === null ? [] : [[path, entryOf(Buffer.from(text))]])));

/** The work of laying `changes` over `files`, where null deletes a path. */
export async function workOf(files, changes) {
  const read = async (entry) => entry?.content.toString() ?? '';
  const versions = { base: layoutOf(files), head: layoutOf({ ...files, ...changes }), read };
  return { ...versions, moves: await movesBetween(versions) };
}
