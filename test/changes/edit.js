import { kindsOfEdit } from '#src/changes/edits.js';
import { roleOf } from '#src/project/roles/classify.js';

/** What changing a file from `before` to `after` amounts to. Null is a file that does not exist. */
export function kindOf(path, before, after) {
  const bytes = (text) => (text === null ? undefined : Buffer.from(text));
  return kindsOfEdit({ path, role: roleOf(path), before: bytes(before), after: bytes(after) }).join('+');
}

/** Checks rows of path, before and after. */
export function expectKind(t, kind, rows) {
  for (const [path, before, after] of rows)
    t.equal(kindOf(path, before, after), kind, `${path}: ${JSON.stringify(after)}`);
}
