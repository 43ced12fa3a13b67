import { createHash } from 'node:crypto';
import { decodeLossless } from '../support/bytes.js';
import { GitError } from './command.js';

export interface Commit {
  id: string;
  tree: string;
  /** As the commit itself records them, even where a shallow clone lacks them. */
  parents: string[];
  subject: string;
  message: string;
}

export type EntryKind = 'file' | 'executable' | 'symlink' | 'submodule' | 'folder';

export interface TreeEntry {
  /** From the root, or a bare name in a folder's own listing. Untrusted: it may hold any character but NUL. */
  path: string;
  kind: EntryKind;
  id: string;
}

/** git serves a loose object without checking it, so an agent with access to the folder could rewrite the base. */
export function isGenuine(id: string, type: string, content: Buffer): boolean {
  const hash = createHash(id.length === 64 ? 'sha256' : 'sha1');
  return hash.update(`${type} ${content.length}\0`).update(content).digest('hex') === id;
}

export function parseCommit(id: string, content: Buffer): Commit {
  const text = content.toString();
  const [, tree, parentLines = ''] = /^tree ([0-9a-f]{40,64})\n((?:parent [0-9a-f]{40,64}\n)*)/.exec(text) ?? [];
  if (!tree) throw new GitError(`The commit ${id} is malformed.`);
  const split = text.indexOf('\n\n');
  const message = split < 0 ? '' : text.slice(split + 2).trim();
  const parents = parentLines.match(/[0-9a-f]{40,64}/g) ?? [];
  return { id, tree, parents, message, subject: message.split('\n', 1)[0]?.trim() ?? '' };
}

function kindOf(mode: number): EntryKind {
  const format = mode & 0o170000;
  if (format === 0o040000) return 'folder';
  if (format === 0o120000) return 'symlink';
  if (format === 0o100000) return mode & 0o100 ? 'executable' : 'file';
  return 'submodule';
}

/** A folder's entries by name. Names that could lead a checkout out of its folder are refused. */
export function parseTree(id: string, content: Buffer): Map<string, TreeEntry> {
  const entries = new Map<string, TreeEntry>();
  // Decoded whole and then cut up, which is much quicker than decoding each field.
  const [text, hex] = [content.toString('latin1'), content.toString('hex')];
  for (let at = 0; at < text.length; ) {
    const space = text.indexOf(' ', at);
    const nameEnd = text.indexOf('\0', space);
    const next = nameEnd + 1 + id.length / 2;
    if (space < 0 || nameEnd < 0 || next > text.length) throw new GitError(`The tree ${id} is malformed.`);
    const name = text.slice(space + 1, nameEnd);
    const path = /[\x80-\xff]/.test(name) ? decodeLossless(content.subarray(space + 1, nameEnd)) : name;
    if (/^(\.{0,2}|\.git)$|\//i.test(path) || entries.has(path)) {
      throw new GitError(`The tree ${id} holds a repeated or forbidden name: ${JSON.stringify(path.slice(0, 100))}.`);
    }
    const kind = kindOf(Number.parseInt(text.slice(at, space), 8));
    entries.set(path, { path, kind, id: hex.slice(2 * (nameEnd + 1), 2 * next) });
    at = next;
  }
  return entries;
}
