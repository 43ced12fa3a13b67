import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolveConfig } from '#src/config/resolve.js';
import { runTasks } from '#src/index.js';
import { GREEN, project, service, TESTS } from '../cli/support.js';
import { gitEnv, tempDir } from '../support/repo.js';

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

export const APPEAL = "echo 'LOOPGATE-APPEAL: The task asks for this.'";
/** A project with a tested feature, which an agent can change only by appeal. */
export const TIPS = { 'tip.sh': 'echo $(($1 * 3))\n', 'test/tip.sh': '[ "$(sh tip.sh 1)" = 3 ]\n' };

/**
 * A project, a service and a list. `list` is titles or YAML tasks, unless `files` has a TASKS.md. An agent that plays the
 * owner finds the checkout in $OWNER.
 */
export async function night(t, list, scripts, { files = {}, settings = {} } = {}) {
  const repo = project({ ...GREEN, '.gitignore': 'report.xml\n.env\n', ...files });
  const repos = { app: { path: repo.dir, tests: TESTS, ...settings } };
  const { client, env } = await service(t, repo, { repos });
  const agent = listAgent(scripts);
  const tasks = list.map((task) => (typeof task === 'string' ? { task } : task));
  const file = files['TASKS.md']
    ? join(repo.dir, 'TASKS.md')
    : join(tempDir({ 'night.yaml': JSON.stringify({ tasks }) }), 'night.yaml');
  const events = [];
  const options = {
    client,
    folder: repo.dir,
    file,
    agent,
    criteria: [{ kind: 'red-green' }],
    maxTurns: 2,
    onEvent: (event) => events.push(event),
  };
  const run = (more) =>
    runTasks({
      ...options,
      config: resolveConfig({ repos, sandbox: 'none' }, repo.dir),
      env: { ...process.env, ...gitEnv, OWNER: repo.dir },
      ...more,
    });
  const rule = async ({ review }, approve, note) => {
    const { next_decision } = await client.ruleOnReview(review.id, { approve, note });
    if (next_decision) await client.awaitDecision(next_decision);
  };
  const order = async (id, action, more) => {
    const [stored] = (await client.listLists()).items;
    return client.orderTask(stored.id, stored.tasks.find((task) => task.id === String(id)).key, { action, ...more });
  };
  const said = () => events.flatMap(({ text }) => text ?? []).join('\n');
  const read = (path) => readFileSync(join(repo.dir, path), 'utf8');
  const asides = () => repo.git('for-each-ref', '--format=%(refname)', 'refs/heads/loopgate-aside', 'refs/loopgate');
  return { repo, client, env, agent, file, run, rule, order, said, read, asides };
}

/** A client through which nothing more reaches the service once `onCall` has said so, as after a kill. It waits for a promise. */
export function mortal(client, onCall, life = { isDead: false }) {
  return new Proxy(client, {
    get: (target, name) => {
      if (name === 'withOptions') return (options) => mortal(target.withOptions(options), onCall, life);
      if (name === 'holdsToken') return (text) => target.holdsToken(text);
      return async (...args) => {
        const fate = life.isDead ? 'before' : onCall(name);
        const dies = typeof fate === 'string';
        life.isDead ||= dies;
        const answer = (await fate) === 'before' ? undefined : await target[name](...args);
        if (dies) throw new Error('The run has died.');
        return answer;
      };
    },
  });
}
