import { posix } from 'node:path';
import { groupBy } from '../../support/group-by.js';
import { foldersAbove, type Layout } from '../trees/layout.js';
import type { TestCase } from './cases.js';
import { placedId } from './names.js';

const PACKAGE_FILES = ['package.json', 'pyproject.toml', 'setup.py', 'pom.xml', 'build.gradle', 'build.gradle.kts'];

/** Finds files by the names that a report gives them. */
export class FileFinder {
  private readonly byName: Map<string, string[]>;

  constructor(private readonly layout: Layout) {
    this.byName = groupBy([...layout.keys()], (path) => posix.basename(path));
  }

  /** A runner that was started in a subfolder names files from there, and mostly writes its report there too. */
  all(name: string, reportFolder = '.'): string[] {
    const folders = [reportFolder, this.packageOf(reportFolder), '.'];
    const exact = folders.map((folder) => posix.join(folder, name)).find((path) => this.layout.has(path));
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

  /** A case's id with what that leaves out of its package and file. It is the same whichever other tests are there. */
  idOf({ id, place = '', reportFolder = '.' }: TestCase): string {
    const folder = this.packageOf(reportFolder);
    const isInside = folder === '.' || (place || id).startsWith(`${folder}/`);
    const whole = isInside ? place : posix.join(folder, place);
    return id === whole || id.startsWith(`${whole} > `) ? id : placedId(whole, id);
  }

  /** A report's own name and folder may change with each run, and the package that holds it does not. */
  private packageOf(reportFolder: string): string {
    const isPackage = (folder: string): boolean => PACKAGE_FILES.some((name) => this.layout.has(`${folder}/${name}`));
    return foldersAbove(`${reportFolder}/`).findLast(isPackage) ?? '.';
  }
}
