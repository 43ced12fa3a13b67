import type { Bundles } from '../store.js';
import { Table } from './table.js';

export class BundlesTable extends Table implements Bundles {
  add(repo: string, id: string, bytes: Buffer, time: number): Promise<void> {
    const insert = 'INSERT INTO bundles (repo, id, created_at, content) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING';
    return this.run(insert, repo, id, time, bytes);
  }

  list(repo: string): Promise<string[]> {
    return this.ids('SELECT id FROM bundles WHERE repo = ? ORDER BY seq', repo);
  }

  async read(repo: string, id: string): Promise<Buffer | undefined> {
    const rows = await this.sql.query<{ content: Buffer }>('SELECT content FROM bundles WHERE repo = ? AND id = ?', [
      repo,
      id,
    ]);
    return rows[0]?.content;
  }

  prune(time: number): Promise<number> {
    return this.removeSome(
      'bundles',
      "created_at < ? AND repo NOT IN (SELECT repo FROM goals WHERE status = 'open')",
      time,
    );
  }
}
