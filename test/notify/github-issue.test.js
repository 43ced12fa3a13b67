import t from 'tap';
import { createNotifier } from '#src/notify/receivers.js';
import { RejectedError } from '#src/outbound/faults.js';
import { GITHUB_TOKEN, mockGithub } from '../support/github.js';
import { notification, signal, stall } from './examples.js';

const TITLE = 'Lane stall: worker-1';

/** A new notifier remembers nothing, as after a restart. */
function notifierFor(github) {
  const notifier = createNotifier({ type: 'github-issue', ...github.access, labels: ['needs-human'] });
  return (id, given = stall()) => notifier.send(id, given, signal);
}
const sendAfresh = (github, id, given) => notifierFor(github)(id, given);

const TOKENS = {
  "a person's token": {},
  "an app's token": { login: 'gate[bot]' },
  "an app's token that GitHub will not name": { login: 'gate[bot]', noGraphql: true },
};

for (const [name, identity] of Object.entries(TOKENS)) {
  t.test(name, async (t) => {
    await t.test('one issue for the lane, and comments on it', async (t) => {
      const github = await mockGithub(t, identity);
      t.equal(await sendAfresh(github, 'd1'), 'Opened issue #1.');
      for (const type of ['lane.resumed', 'lane.stalled_again', 'lane.silent', 'lane.stalled']) {
        t.equal(await sendAfresh(github, type, stall(type)), 'Commented on issue #1.');
      }
      t.match(github.issues, [{ title: TITLE, labels: ['needs-human'], state: 'open', thread: { length: 4 } }]);
      t.same(new Set(github.calls.map(({ method }) => method)), new Set(['GET', 'POST']), 'nothing is closed');
      t.notMatch(JSON.stringify(github.issues), GITHUB_TOKEN);
    });

    await t.test('a write whose answer was lost is not made again', async (t) => {
      const github = await mockGithub(t, { ...identity, pageSize: 2 });
      const loseAnswer = ({ method, url }, answer) =>
        method === 'POST' && url.includes('/issues') ? answer() && { status: 502 } : undefined;
      for (const id of ['d1', 'd2', 'd3', 'd4']) {
        github.intercept = loseAnswer;
        await t.rejects(sendAfresh(github, id), /HTTP 502/);
        for (const other of [1, 2]) github.addIssue({ title: `Lane stall: ${id}-${other}` });
        t.equal(await sendAfresh(github, id), 'Issue #1 has it already.');
      }
      t.match(
        github.issues.filter(({ title }) => title === TITLE),
        { length: 1, 0: { thread: { length: 3 } } },
      );
    });

    await t.test("no one else's issue, and no pull request, silences the alarm", async (t) => {
      const github = await mockGithub(t, identity);
      await sendAfresh(github, 'd1');
      const { body } = Object.assign(github.issues[0], { state: 'closed' });
      github.addIssue({ title: TITLE, body, user: { login: 'stranger' } });
      github.addIssue({ title: TITLE, body: 'Delivery: `d2`', user: { login: 'other[bot]' } });
      github.addIssue({ title: TITLE, body, pull_request: {} });
      github.addIssue({ title: `${TITLE}0`, body });
      t.equal(await sendAfresh(github, 'd2'), 'Opened issue #6.');
      github.issues[5].thread.push({ body: 'Delivery: `d3`', user: { login: 'stranger' } });
      t.equal(await sendAfresh(github, 'd3'), 'Commented on issue #6.');
    });
  });
}

t.test('after a person closes the issue, only new trouble opens another', async (t) => {
  const github = await mockGithub(t);
  const send = notifierFor(github);
  await send('d1');
  github.issues[0].state = 'closed';
  t.equal(await send('d1'), 'Issue #1 has it already.');
  t.match(await send('d2', stall('lane.resumed')), /no open issue/);
  t.equal(await send('d3', stall('lane.stalled_again')), 'Opened issue #2.');
});

t.test('deliveries at once, and a list that lags, still make one issue for each lane', async (t) => {
  const github = await mockGithub(t);
  const send = notifierFor(github);
  await Promise.all(['a', 'b', 'a', 'b'].map((lane, index) => send(`d${index}`, stall('lane.stalled', { lane }))));
  github.issues[0].unlisted = true;
  await send('d9', stall('lane.resumed', { lane: 'a' }));
  t.same(
    github.issues.map(({ title, thread }) => [title, thread.length]),
    [
      ['Lane stall: a', 2],
      ['Lane stall: b', 1],
    ],
  );
});

t.test('goals and tests', async (t) => {
  const github = await mockGithub(t, { dropsLabels: true });
  t.match(await sendAfresh(github, 'd1', notification('test')), /^Opened issue #1\. GitHub left its labels off/);
  t.equal(await sendAfresh(github, 'd2', notification('test')), 'Commented on issue #1.');
  await sendAfresh(github, 'd3', notification('goal.refused', { goal: 'g1' }));
  await sendAfresh(github, 'd4', notification('goal.exhausted', { goal: 'g2', lane: 'worker-1' }));
  t.same(
    github.issues.map(({ title }) => title),
    ['Test notification from loopgate', 'Goal needs a person: g1', TITLE],
  );
});

t.test('no id can mention, link or format, and the body fits', async (t) => {
  const github = await mockGithub(t);
  const unmoved = ['#12', 'https://example.com', ':smile:', ...Array(9000).fill('_'.repeat(100))];
  await sendAfresh(github, 'd1', stall('lane.stalled', { lane: 'a-@octocat', unmoved, next_step: '`\n\n@all <b>' }));
  const { body } = github.issues[0];
  t.match(body, '`#12`, `https://example.com`');
  t.notMatch(body.replace(/`[^`\n]+`/g, ''), /[@#<_`]|example|smile/);
  t.ok(body.length < 65_536);
});

t.test('GitHub Enterprise Server names an app too', async (t) => {
  const github = await mockGithub(t, { login: 'gate[bot]' });
  github.access.api_url += '/api/v3';
  github.addIssue({ title: TITLE });
  t.equal(await sendAfresh(github, 'd1'), 'Commented on issue #1.');
});

t.test('what each failure means for the next attempt', async (t) => {
  const cases = [
    ['/issues', { status: 410, body: { message: 'Issues are disabled for this repo' } }, { permanent: true }],
    ['/user', { status: 401, body: { message: 'Bad credentials' } }, { permanent: true }],
    ['/user', { status: 403, headers: { 'retry-after': '600' } }, { retryAfterMs: Number }],
    ['/issues?', { status: 500 }, { permanent: false }],
  ];
  for (const [path, reply, advice] of cases) {
    const github = await mockGithub(t, { intercept: ({ url }) => (url.includes(path) ? reply : undefined) });
    const error = await sendAfresh(github, 'd1').catch((thrown) => thrown);
    t.type(error, Error);
    t.match(
      { permanent: error instanceof RejectedError, retryAfterMs: error.retryAfterMs },
      advice,
      `${reply.status} at ${path}`,
    );
    t.same(github.issues, []);
  }
});
