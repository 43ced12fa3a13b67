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

  async readStart(repo: string, id: string, length: number): Promise<Buffer | undefined> {
    const select = 'SELECT substr(content, 1, ?) AS start FROM bundles WHERE repo = ? AND id = ?';
    return (await this.sql.query<{ start: Buffer }>(select, [length, repo, id]))[0]?.start;
  }

  reposWithAnyBefore(time: number): Promise<string[]> {
    return this.ids('SELECT DISTINCT repo AS id FROM bundles WHERE created_at < ?', time);
  }

  async removeIfBefore(repo: string, id: string, time: number): Promise<boolean> {
    const remove = 'DELETE FROM bundles WHERE repo = ? AND id = ? AND created_at < ? RETURNING id';
    return (await this.ids(remove, repo, id, time)).length > 0;
  }
}
