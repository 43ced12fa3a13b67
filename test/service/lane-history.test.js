import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { holds } from '../support/property.js';
import { startReceiver } from '../support/receiver.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { startService } from '../support/service.js';
import { eventually } from '../support/wait.js';

// Three trees, each also with a change to bookkeeping alone.
const repo = new TestRepo({ 'a.js': 'start();\n' });
const heads = [0, 1, 2].flatMap((tree) =>
  [{ 'a.js': `v${tree}();\n` }, { 'progress.txt': String(tree) }].map((files) => ({
    tree,
    commit: repo.commit('Work', files),
  })),
);

const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      head: fc.constantFrom(...heads),
      claim: fc.constantFrom('', 'witnessed', 'not_yet', 'refused'),
    }),
  },
  { weight: 4, arbitrary: fc.record({ actionable: fc.boolean(), marker: fc.constantFrom('', '', 'x', 'y') }) },
  { weight: 1, arbitrary: fc.constantFrom('restart', 'close') },
);

/** Takes the step, and gives the lane's state and the evidence that could have moved it. */
async function take(api, { head, claim, actionable, marker }) {
  if (!head) {
    const { body } = await api.post('/lanes/a/streak', {
      actionable,
      events: marker ? [{ kind: 'fix_landed', marker }] : [],
    });
    return { lane: body, evidence: marker };
  }
  const criterion = { kind: 'witness', source: 'probe', subject: 'x' };
  const { body } = await api.post('/adjudicate', {
    claimed_done: claim !== '',
    claim,
    criterion,
    head_ref: head.commit,
    lane: 'a',
  });
  return { lane: body.lane, evidence: ['', 'witnessed'].includes(claim) && `${claim} ${head.tree}` };
}

t.test(
  'over random turns, cycles and restarts: one escalation at a time, none lost, no reset without new evidence',
  (t) =>
    holds(
      t,
      [fc.array(step, { minLength: 30, maxLength: 50 })],
      async (steps) => {
        let calls = 0;
        const receiver = await startReceiver(t, { status: () => (++calls === 2 ? 503 : 200) });
        const config = {
          store: `sqlite:${join(tempDir(), 's.db')}`,
          repos: { app: { path: repo.dir } },
          lanes: { threshold: 2 },
          notify: [receiver.config],
        };
        const start = () => startService(t, config, { witnesses: { probe: ({ claim }) => ({ outcome: claim }) } });
        const [spent, opened] = [new Set(), []];
        let api = await start();
        let before = (await api.get('/lanes/a/streak')).body;
        for (const one of steps) {
          if (one === 'close') {
            before = (await api.delete('/lanes/a/escalation')).body;
          } else if (one === 'restart') {
            await api.close();
            api = await start();
            assert.deepEqual((await api.get('/lanes/a/streak')).body, before);
          } else {
            const { lane, evidence } = await take(api, one);
            assert.equal(lane.cycle, before.cycle + 1);
            if (lane.last_outcome === 'progress') assert.ok(evidence && !spent.has(evidence), `reset by ${evidence}`);
            else assert.ok(lane.no_progress_streak >= before.no_progress_streak);
            spent.add(evidence);
            if (before.escalation) assert.equal(lane.escalation?.id, before.escalation.id);
            else
              assert.equal(
                lane.escalation !== null,
                lane.last_outcome === 'no_progress' && lane.no_progress_streak >= 2,
              );
            if (lane.escalation && !before.escalation) opened.push(lane.escalation.id);
            before = lane;
          }
        }
        await eventually(async () => (await api.get('/deliveries?status=waiting')).body.items.length === 0);
        const told = receiver.taken.filter(({ type }) => type === 'lane.stalled').map(({ data }) => data.escalation);
        assert.deepEqual([...new Set(told)], opened);
        await api.close();
      },
      6,
    ),
);
