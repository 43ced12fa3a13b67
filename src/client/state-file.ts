import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Checkout } from './checkout.js';

/** What a command remembers about a checkout. It is in the git folder, where `git add` and `git clean` do not reach. */
export class StateFile<T> {
  readonly path: string;

  constructor(checkout: Pick<Checkout, 'gitDir'>, name: string) {
    this.path = join(checkout.gitDir, 'loopgate', `${name}.json`);
  }

  read(): Promise<T | undefined> {
    return readFile(this.path, 'utf8')
      .then((text) => JSON.parse(text) as T)
      .catch(() => undefined);
  }

  async write(value: T): Promise<void> {
    const draft = `${this.path}.${randomUUID()}`;
    await mkdir(dirname(this.path), { recursive: true });
    await writeFile(draft, JSON.stringify(value), { mode: 0o600 });
    await rename(draft, this.path);
  }

  remove(): Promise<void> {
    return rm(this.path, { force: true });
  }
}
