import { randomUUID } from 'node:crypto';
import { lstatSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { unlessThrown } from '../../support/errors.js';
import { isRecord } from '../../validation/explain.js';
import { parseOrSkip } from '../../validation/json.js';

const WATCH_MS = 200;
const MAX_BYTES = 2 ** 20;

/**
 * Keeps the copy of a sign-in file in step with the owner's, until the function that it returns is called. A renewal
 * makes the old token useless, so it must reach the owner and every other running program at once.
 */
export function keepSignedIn(ownersFile: string, copy: string): () => void {
  const owners = unlessThrown(() => realpathSync(ownersFile));
  if (!owners) return () => {};
  const folder = realpathSync(dirname(copy));
  let agreed = read(copy);
  // The program may have put a link to any place where its folder was.
  const isInPlace = (): boolean => unlessThrown(() => realpathSync(dirname(copy))) === folder;

  function bringInStep(): void {
    const [outside, inside] = [read(owners as string), isInPlace() && read(copy)];
    if (outside === undefined || inside === false) return;
    const renewed = outside === agreed && inside !== agreed ? withRenewal(outside, inside) : undefined;
    if (outside !== agreed) write(copy, outside);
    else if (renewed) write(owners as string, renewed);
    agreed = renewed ?? outside;
  }

  const timer = setInterval(() => unlessThrown(bringInStep), WATCH_MS).unref();
  return () => {
    clearInterval(timer);
    unlessThrown(bringInStep);
    if (isInPlace()) rmSync(copy, { force: true, recursive: true });
  };
}

/** The owner's entries with the copy's values, if any differs. The program can neither add an entry nor remove one. */
export function withRenewal(owners: string, copy = ''): string | undefined {
  const [before, after] = [parseOrSkip(owners), parseOrSkip(copy)];
  if (!isRecord(before) || !isRecord(after)) return undefined;
  const entries = Object.entries(before).map(([name, value]) => [
    name,
    (Object.hasOwn(after, name) && after[name]) || value,
  ]);
  const renewed = JSON.stringify(Object.fromEntries(entries), null, 2);
  return renewed === JSON.stringify(before, null, 2) ? undefined : renewed;
}

function read(path: string): string | undefined {
  const found = lstatSync(path, { throwIfNoEntry: false });
  return found?.isFile() && found.size <= MAX_BYTES ? readFileSync(path, 'utf8') : undefined;
}

function write(path: string, text: string): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
