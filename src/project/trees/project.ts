import { posix } from 'node:path';
import type { Layout, ReadText } from './layout.js';

/** The files of a checkout, or of one folder in it, as far as finding its tests needs them. */
export class Project {
  private readonly known: ReadonlySet<string>;

  constructor(
    readonly files: readonly string[],
    private readonly readFile: (path: string) => Promise<string>,
  ) {
    this.known = new Set(files);
  }

  static of(layout: Layout, read: ReadText): Project {
    return new Project([...layout.keys()], (path) => read(layout.get(path)));
  }

  has(path: string): boolean {
    return this.known.has(path);
  }

  hasFolder(folder: string): boolean {
    return folder === '.' || this.files.some((path) => path.startsWith(`${folder}/`));
  }

  matching(pattern: RegExp): string[] {
    return this.files.filter((path) => pattern.test(path));
  }

  /** Empty where there is no such file. */
  async text(path: string): Promise<string> {
    return this.has(path) ? this.readFile(path) : '';
  }

  /** `.` is the project itself. */
  within(folder: string): Project {
    if (folder === '.') return this;
    const inside = this.files.flatMap((path) => relativeTo(folder, path) ?? []);
    return new Project(inside, (path) => this.readFile(posix.join(folder, path)));
  }
}

/** Undefined for a path outside the folder. */
export function relativeTo(folder: string, path: string): string | undefined {
  if (folder === '.') return path;
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}
