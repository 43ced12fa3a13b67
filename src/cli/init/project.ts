import { execFile } from 'node:child_process';
import { access, constants } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import type { Machine } from '../../project/runners/recipes/recipe.js';

export function thisMachine(root: string): Machine {
  return {
    hasProgram: isOnPath,
    // The sandbox shows neither the user's own site-packages nor an environment inside the checkout.
    hasPytest: () =>
      promisify(execFile)('python3', ['-I', '-c', 'import pytest; print(pytest.__file__)']).then(
        ({ stdout }) => !stdout.startsWith(`${root}/`),
        () => false,
      ),
  };
}

/** Whether a later shell will find the program. The folders that npm and npx add to the PATH are gone by then. */
export async function isOnPath(program: string): Promise<boolean> {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return Promise.any(folders.map((folder) => access(join(folder, program), constants.X_OK))).then(
    () => true,
    () => false,
  );
}
