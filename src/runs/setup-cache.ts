import { mkdtemp, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from './disk.js';
import type { Survey } from './survey.js';

interface Stored {
  key: string;
  room: string;
  survey: Survey;
}

export interface Lease {
  room: string;
  survey: Survey;
  release(): Promise<void>;
}

// Written last, so a room without it is one whose setup never finished.
const RECORD = 'record.json';

/** Results of `setup` and checkouts of bases. Past the size limit, the least recently used that no one holds go. */
export class SetupCache {
  /** In the order of their last use. */
  private readonly stored = new Map<string, Stored & { users: number }>();
  private readonly making = new Map<string, Promise<unknown>>();

  private constructor(
    private readonly folder: string,
    private readonly limitBytes: number,
  ) {}

  static async open(folder: string, limitBytes: number): Promise<SetupCache> {
    const cache = new SetupCache(folder, limitBytes);
    const found: [number, Stored][] = [];
    for (const room of (await readdir(folder)).map((name) => join(folder, name))) {
      const record = join(room, RECORD);
      const stored: Stored | undefined = await readFile(record, 'utf8')
        .then(JSON.parse)
        .catch(() => undefined);
      // A record holds absolute paths, so one that has been moved is of no use.
      if (stored?.room === room) found.push([(await stat(record)).mtimeMs, stored]);
      else await removeFolder(room);
    }
    for (const [, stored] of found.sort(([a], [b]) => a - b)) cache.stored.set(stored.key, { ...stored, users: 0 });
    await cache.trim();
    return cache;
  }

  /** Holds the result for `key`. Where there is none, `make` fills an empty room; undefined is a failed setup. */
  async lease(key: string, make: (room: string) => Promise<Survey | undefined>): Promise<Lease | undefined> {
    while (this.making.has(key)) await this.making.get(key);
    if (!this.stored.has(key)) {
      const adding = this.add(key, make).finally(() => this.making.delete(key));
      this.making.set(
        key,
        adding.catch(() => {}),
      );
      return adding;
    }
    const entry = this.stored.get(key) as Stored & { users: number };
    const lease = this.hold(entry);
    const now = new Date();
    const stillThere = await utimes(join(entry.room, RECORD), now, now).then(
      () => true,
      () => false,
    );
    if (stillThere) return lease;
    if (this.stored.get(key) === entry) this.stored.delete(key);
    return this.lease(key, make);
  }

  private async add(key: string, make: (room: string) => Promise<Survey | undefined>): Promise<Lease | undefined> {
    const room = await mkdtemp(join(this.folder, 'setup-'));
    let lease: Lease | undefined;
    try {
      const survey = await make(room);
      if (!survey) return undefined;
      await writeFile(join(room, 'record.tmp'), JSON.stringify({ key, room, survey }), { flag: 'wx' });
      await rename(join(room, 'record.tmp'), join(room, RECORD));
      lease = this.hold({ key, room, survey, users: 0 });
      return lease;
    } finally {
      if (!lease) await removeFolder(room);
    }
  }

  private hold(entry: Stored & { users: number }): Lease {
    entry.users++;
    this.stored.delete(entry.key);
    this.stored.set(entry.key, entry);
    const release = (): Promise<void> => {
      entry.users--;
      return this.trim();
    };
    return { room: entry.room, survey: entry.survey, release };
  }

  private async trim(): Promise<void> {
    let bytes = [...this.stored.values()].reduce((sum, { survey }) => sum + survey.bytes, 0);
    const evicted: string[] = [];
    for (const { key, room, survey, users } of this.stored.values()) {
      if (bytes <= this.limitBytes || users > 0) continue;
      this.stored.delete(key);
      bytes -= survey.bytes;
      evicted.push(room);
    }
    for (const room of evicted) {
      await rm(join(room, RECORD), { force: true });
      await removeFolder(room);
    }
  }
}
