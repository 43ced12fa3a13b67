import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TestRepo } from '../../test/support/repo.js';

const SOURCE = fileURLToPath(new URL('../../src', import.meta.url));
const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** A copy of loopgate's own source, then commits that each add a line of code to the middle of three files. */
export function repoWithFixes(count) {
  const paths = readdirSync(SOURCE, { recursive: true })
    .filter((path) => path.endsWith('.ts'))
    .sort();
  const files = new Map(paths.map((path) => [`src/${path}`, readFileSync(join(SOURCE, path), 'utf8')]));
  const repo = new TestRepo(Object.fromEntries(files));
  const edit = (n) => {
    const path = `src/${paths[(n * 37) % paths.length]}`;
    const text = files.get(path);
    const at = text.indexOf('\nexport ', text.length / 2) + 1;
    files.set(path, `${text.slice(0, at)}export const limit${n} = ${n};\n${text.slice(at)}`);
    return `M 644 inline ${path}\n${data(files.get(path))}`;
  };
  const commit = (_, n) =>
    `commit refs/heads/fixes\ncommitter Test <test@example.com> ${n} +0000\n${data(`fix: raise limit ${n}`)}${n ? '' : 'from main\n'}${[0, 1, 2].map((k) => edit(3 * n + k)).join('')}`;
  execFileSync('git', ['fast-import', '--quiet'], {
    cwd: repo.dir,
    input: Array.from({ length: count }, commit).join(''),
  });
  repo.git('gc', '--quiet');
  return { dir: repo.dir, commits: repo.git('rev-list', 'main..fixes').split('\n') };
}
