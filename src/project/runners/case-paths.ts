import { posix } from 'node:path';
import { groupBy } from '../../support/group-by.js';
import type { Layout } from '../trees/layout.js';
import type { TestCase } from './cases.js';

/** Finds files by the names that a report gives them. */
export class FileFinder {
  private readonly byName: Map<string, string[]>;

  constructor(private readonly layout: Layout) {
    this.byName = groupBy([...layout.keys()], (path) => posix.basename(path));
  }

  /** A runner that was started in a subfolder names files from there, and mostly writes its report there too. */
  all(name: string, reportFolder = '.'): string[] {
    const exact = [posix.join(reportFolder, name), name].find((path) => this.layout.has(path));
    // Cargo names each crate's files from that crate's folder, in one report.
    if (exact && !name.endsWith('.rs')) return [exact];
    const ending = (this.byName.get(posix.basename(name)) ?? []).filter((path) => `/${path}`.endsWith(`/${name}`));
    const near = ending.filter((path) => path.startsWith(`${reportFolder.replace(/\/(target|build)\/.*/, '')}/`));
    return near.length > 0 ? near : ending;
  }

  /** A case's file, where there is no doubt of it. */
  pathOf({ origin, possiblePaths = [], reportFolder }: TestCase): string | undefined {
    for (const name of [...possiblePaths, origin].filter(Boolean)) {
      const found = this.all(name, reportFolder);
      if (found.length > 0) return found.length === 1 ? found[0] : undefined;
    }
    return undefined;
  }
}
