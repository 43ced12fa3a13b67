import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fieldsOf, listOf, parseOrSkip } from '../json.js';

const GIT_IS_READ_ONLY = /\.lock': (Read-only file system|Operation not permitted)/;

/** Codex leaves what its sandbox denied out of its JSON, so that is read from the session's own record. */
export function sandboxRefusal(thread: string): string | undefined {
  const lines = recordOf(thread).split('\n');
  const context = lines.findLast((line) => line.includes('"type":"turn_context"'));
  const { permission_profile } = fieldsOf(fieldsOf(parseOrSkip(context ?? '')).payload);
  const { type, entries } = fieldsOf(fieldsOf(permission_profile).file_system);
  if (type !== 'restricted') return undefined;
  if (!listOf(entries).some((entry) => fieldsOf(entry).access === 'write')) {
    return 'Codex was refused every write by its read-only sandbox. Add --sandbox workspace-write --add-dir .git to its command (after --).';
  }
  return lines.some((line) => line.includes('call_output"') && GIT_IS_READ_ONLY.test(line))
    ? "Codex was refused a commit, since its sandbox keeps git's folder read-only. Add --add-dir .git to its command (after --)."
    : undefined;
}

function recordOf(thread: string): string {
  const sessions = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'sessions');
  try {
    const files = readdirSync(sessions, { recursive: true, encoding: 'utf8' });
    const file = files.find((path) => path.endsWith(`-${thread}.jsonl`));
    return file ? readFileSync(join(sessions, file), 'utf8') : '';
  } catch {
    return '';
  }
}
