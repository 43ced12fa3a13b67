import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../support/repo.js';

/** Shell functions for scripted agents. A feature NAME is a script that multiplies, and has a test. */
const MOVES = `feature() { echo "echo \\$((\\$1 * $2))" > "$1.sh"; echo "[ \\"\\$(sh $1.sh 1)\\" = $2 ]" > "test/$1.sh"; }
commit() { git add -A; git commit -qm "feat: $1"; }
`;

/** An agent for a list. `scripts` is by task id, with one script a turn, and then the last for ever. */
export function listAgent(scripts) {
  const cases = Object.entries(scripts).flatMap(([id, turns]) =>
    [turns].flat().map((script, at, all) => `${id}.${at === all.length - 1 ? '*' : at + 1}) ${script}\n;;`),
  );
  const dir = tempDir({
    agent: `#!/bin/sh\nOUT=$(dirname "$0"); ${MOVES}
echo "$LOOPGATE_TASK" >> "$OUT/turns"; n=$(grep -cx "$LOOPGATE_TASK" "$OUT/turns"); cat > "$OUT/input-$LOOPGATE_TASK.$n"
case $LOOPGATE_TASK.$n in\n${cases.join('\n')}\nesac\n`,
  });
  chmodSync(join(dir, 'agent'), 0o755);
  const read = (name) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), 'utf8') : '');
  return {
    command: [join(dir, 'agent')],
    read,
    input: (id, turn) => read(`input-${id}.${turn}`),
    turns: () => read('turns').trim().split('\n').join(' '),
  };
}

export const statusesOf = ({ tasks }) => tasks.map(({ id, status }) => `${id} ${status}`).join(', ');
