import { runnersFor } from '#src/project/runners/index.js';
import { layoutOf, read } from '../../support/layout.js';

/** The runners of a command in a tree of `files`, where an object stands for its JSON. */
export async function runnersOf(command, files, more = {}) {
  const layout = layoutOf(files);
  return { layout, runners: await runnersFor({ command, junit: 'junit.xml', ...more }, layout, read) };
}
