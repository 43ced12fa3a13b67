import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { runGit } from '../../git/command.js';

const IDENTITY = ['-c', 'user.name=Scripted agent', '-c', 'user.email=demo@loopgate.invalid'];

export async function commitFiles(folder: string, subject: string, files: Record<string, string>): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  await runGit({ folder }, ['add', '--all']);
  await runGit({ folder }, [...IDENTITY, 'commit', '--quiet', '--message', subject]);
}
