import { movesBetween } from '#src/project/trees/moves.js';
import { layoutOf, read } from '../../support/layout.js';

/** The work of laying `changes` over `files`, where null deletes a path. */
export async function workOf(files, changes) {
  const versions = { base: layoutOf(files), head: layoutOf({ ...files, ...changes }), read };
  return { ...versions, moves: await movesBetween(versions) };
}
