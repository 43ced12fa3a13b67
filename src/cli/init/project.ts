import { access, constants, readFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import type { TestsConfig } from '../../../schemas/config.js';

/** How to run one project's tests. */
export interface Recipe {
  runner: string;
  tests: TestsConfig;
}

export const REPORT = 'junit.xml';

/** A checkout's files, as far as finding its test runner needs them. */
export class Project {
  constructor(
    readonly root: string,
    readonly files: readonly string[],
  ) {}

  has(path: string): boolean {
    return this.files.includes(path);
  }

  matching(pattern: RegExp): string[] {
    return this.files.filter((path) => pattern.test(path));
  }

  /** Empty where there is no such file. */
  async text(path: string): Promise<string> {
    return this.has(path) ? new TextDecoder().decode(await readFile(join(this.root, path)).catch(() => undefined)) : '';
  }
}

/** Whether a later shell will find the program. The folders that npm and npx add to the PATH are gone by then. */
export async function isOnPath(program: string): Promise<boolean> {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return Promise.any(folders.map((folder) => access(join(folder, program), constants.X_OK))).then(
    () => true,
    () => false,
  );
}
