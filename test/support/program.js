import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './repo.js';

/** A shell script that stands in for an outside program. `$HERE` is its own folder, which holds `files`. */
export function standIn(script, files) {
  const dir = tempDir(files);
  const command = join(dir, 'program');
  writeFileSync(command, `#!/bin/sh\nHERE='${dir}'\n${script}\n`, { mode: 0o755 });
  return { command, dir };
}

/** A zombie has ended, even where no one collects it. */
export function hasEnded(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform === 'linux' && readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return true;
  }
}
