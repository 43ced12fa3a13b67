import { lstat, readdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { isInstalled } from '../project/roles/classify.js';
import { foldersAbove, type PathTest } from '../project/trees/layout.js';
import { SetupError } from '../support/errors.js';
import { quote } from '../support/text.js';

const MAX_MEGABYTES = 32;
const MAX_FOLDERS = 20_000;

/** A report that cannot be read. The message completes "The report …". */
export class UnreadableReport extends Error {}

/** Where in a checkout the JUnit reports are written. */
export class ReportPlace {
  readonly pattern: string;
  readonly matches: PathTest;
  /** The part of the pattern's folder that holds no glob. */
  readonly folder: string;
  private readonly depth: number;

  constructor(junit: string) {
    this.pattern = posix.normalize(junit);
    if (posix.isAbsolute(this.pattern) || this.pattern.split('/').includes('..')) {
      throw new SetupError(`tests.junit must lie inside the checkout, and ${quote(junit)} does not.`);
    }
    const isMatch = picomatch(this.pattern, { dot: true, nonegate: true });
    const { base, isGlob } = picomatch.scan(this.pattern, { nonegate: true });
    this.matches = (path) => isMatch(path);
    this.folder = isGlob ? base : (foldersAbove(this.pattern).at(-1) ?? '');
    this.depth = this.pattern.includes('**') ? Infinity : foldersAbove(this.pattern).length;
  }

  readonly mayBeIn: PathTest = (folder) => {
    if (`${this.folder}/`.startsWith(`${folder}/`)) return true;
    const isBelow = this.folder === '' || folder.startsWith(`${this.folder}/`);
    return isBelow && folder.split('/').length <= this.depth && !isInstalled(folder.slice(this.folder.length));
  };

  /** The reports' texts by path. It follows no link, and is for a checkout whose processes have all ended. */
  async read(checkout: string): Promise<Map<string, string>> {
    const reports = new Map<string, string>();
    const folders = [''];
    let bytes = 0;
    for (const folder of folders) {
      if (folders.length > MAX_FOLDERS) throw new UnreadableReport(`was not found within ${MAX_FOLDERS} folders`);
      for (const entry of await readdir(join(checkout, folder), { withFileTypes: true }).catch(() => [])) {
        const path = posix.join(folder, entry.name);
        if (entry.isDirectory()) {
          if (this.mayBeIn(path)) folders.push(path);
        } else if (this.matches(path)) {
          if (!entry.isFile()) throw new UnreadableReport('is not a regular file');
          const file = join(checkout, path);
          bytes += (await lstat(file).catch(cannotOpen)).size;
          if (bytes > MAX_MEGABYTES * 2 ** 20) throw new UnreadableReport(`is over the limit of ${MAX_MEGABYTES} MiB`);
          reports.set(path, await readFile(file, 'utf8').catch(cannotOpen));
        }
      }
    }
    if (reports.size === 0) throw new UnreadableReport('was not written');
    return new Map([...reports].sort(([a], [b]) => (a < b ? -1 : 1)));
  }
}

function cannotOpen(error: NodeJS.ErrnoException): never {
  throw new UnreadableReport(`cannot be opened (${error.code})`);
}
