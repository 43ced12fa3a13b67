import { posix } from 'node:path';
import { isInstalled, isLockfile } from '../roles/classify.js';
import type { Roles } from '../roles/roles.js';
import {
  differences,
  type Entry,
  entryOf,
  graft,
  isSame,
  type Layout,
  overlay,
  type PathTest,
  pick,
  type ReadText,
} from './layout.js';
import { withSettingsOf } from './manifests.js';

/** Which commit each part of a run comes from. */
export interface Parts {
  source: Layout;
  tests: Layout;
  harness: Layout;
  /** For the files that the agent is allowed to change. */
  head: Layout;
}

export async function compose({ source, tests, harness, head }: Parts, roles: Roles, read: ReadText): Promise<Layout> {
  const grafted = graft(graft(source, tests, roles.isTest), harness, roles.isHarness);
  const manifests = new Map<string, Entry>();
  const revived = new Set<string>();
  for (const path of differences(source, harness).filter(roles.isManifest)) {
    const [own, donor] = [source.get(path), harness.get(path)];
    if (own && donor && own.id === donor.id) continue;
    const text = await read(own);
    // A link is never read through: what it leads to could say anything.
    const isPlain = own?.kind !== 'symlink' && donor?.kind !== 'symlink';
    const merged = own && isPlain && text ? withSettingsOf(path, text, await read(donor)) : undefined;
    const entry = merged === undefined ? donor : merged === text ? own : entryOf(merged);
    if (entry) manifests.set(path, entry);
    if (!own) revived.add(posix.dirname(path));
  }
  // A new manifest that cannot be read here could say anything to its own tool.
  const isLost = (path: string): boolean => roles.isManifest(path) && !manifests.has(path) && !harness.has(path);
  // A manifest that comes whole is of no use without its lockfile.
  const locks = pick(harness, (path) => revived.has(posix.dirname(path)) && isLockfile(path));
  const kept = pick(grafted, (path) => !isLost(path));
  return graft(overlay(kept, new Map([...locks, ...manifests])), head, roles.isAllowed);
}

/** The test and harness files that `setup` added. It may have built them from tests, or planted them. */
export function straysOf(before: Layout, after: Layout, roles: Roles): string[] {
  const isGuarded = guardedBy(roles);
  return [...after.keys()].filter((path) => !before.has(path) && isGuarded(path) && !roles.isManifest(path));
}

/** Undoes what `setup` did to tests, harness and manifests, but for the strays that are to be `kept`. */
export function restore(before: Layout, after: Layout, roles: Roles, kept: PathTest): Layout {
  const isGuarded = guardedBy(roles);
  const isUndone = (path: string): boolean => {
    const [old, now] = [before.get(path), after.get(path)];
    if (isSame(old, now) || !isGuarded(path)) return false;
    // A `chmod +x` is harmless, and the script may not run without it.
    if (old) return !(old.id === now?.id && old.kind === 'file' && now.kind === 'executable');
    return !roles.isManifest(path) && !kept(path);
  };
  return graft(after, before, isUndone);
}

function guardedBy({ isTest, isHarness, isManifest, isAllowed }: Roles): PathTest {
  return (path) => (isTest(path) || isHarness(path) || isManifest(path)) && !isAllowed(path) && !isInstalled(path);
}
