import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { decodeLossless, encodeLossless } from '../../support/bytes.js';

/** What stands at one path of a checkout. With neither `content` nor `source`, `id` is a git blob's. */
export interface Entry {
  /** A folder is listed only where it is empty, or is taken whole from `source`. */
  kind: 'file' | 'executable' | 'symlink' | 'folder';
  /** Equal for equal content. */
  id: string;
  content?: Buffer;
  /** Where `setup` left it. */
  source?: string;
}

/** The files of one run, by path. No path lies under a file or a symbolic link. */
export type Layout = ReadonlyMap<string, Entry>;

export type PathTest = (path: string) => boolean;

/** A file's text. Empty where it is no regular file, or is too large to be code. */
export type ReadText = (entry: Entry | undefined) => Promise<string>;

export const EMPTY_FOLDER: Entry = { kind: 'folder', id: '' };

/** What a `ReadText` gives. An edit to it leaves every other byte as it was, in any encoding, but for a leading BOM. */
export function textOfFile(content: Buffer): string {
  return decodeLossless(content).replace(/^\uFEFF/, '');
}

export function entryOf(data: Buffer | string, kind: Entry['kind'] = 'file'): Entry {
  const content = typeof data === 'string' ? encodeLossless(data) : data;
  return { kind, content, id: createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex') };
}

export function isSame<T extends { id: string; kind: string }>(a: T | undefined, b: T | undefined): boolean {
  return a?.id === b?.id && a?.kind === b?.kind;
}

export function pick(layout: Layout, wanted: PathTest): Layout {
  const picked = new Map<string, Entry>();
  for (const [path, entry] of layout) if (wanted(path)) picked.set(path, entry);
  return picked;
}

export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) folders.push(path.slice(0, at));
  return folders;
}

/** Lays `over` on `under`. What stands in its way goes, so nothing is ever written through a planted link. */
export function overlay(under: Layout, over: Layout): Layout {
  if (over.size === 0) return under;
  const needed = new Set([...over.keys()].flatMap(foldersAbove));
  const isSolid = (path: string): boolean => over.has(path) && !isSame(over.get(path), EMPTY_FOLDER);
  return new Map([...pick(under, (path) => !needed.has(path) && !foldersAbove(path).some(isSolid)), ...over]);
}

/** `into`, with the paths that are `taken` exactly as `from` has them: added, changed or absent. */
export function graft(into: Layout, from: Layout, taken: PathTest): Layout {
  const moved = new Set(differences(into, from).filter(taken));
  if (moved.size === 0) return into;
  return overlay(
    pick(into, (path) => !moved.has(path)),
    pick(from, (path) => moved.has(path)),
  );
}

export function differences(a: Layout, b: Layout): string[] {
  const paths: string[] = [];
  for (const [path, entry] of a) if (!isSame(entry, b.get(path))) paths.push(path);
  for (const path of b.keys()) if (!a.has(path)) paths.push(path);
  return paths.sort();
}

export function fingerprint(layout: Layout): string {
  const rows = [...layout].map(([path, { kind, id }]) => `${path}\0${kind}\0${id}\0`);
  return createHash('sha256').update(rows.sort().join('')).digest('hex');
}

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
