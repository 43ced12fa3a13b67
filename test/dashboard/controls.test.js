import t from 'tap';
import { launch, needsChromium, REFRESH_MS, refreshUntil, section, settled, told, visit } from './browser.js';
import { busyFleet, startFleet, TOKENS } from './fleet.js';

async function tabTo(page, name) {
  for (let presses = 0; presses < 50; presses++) {
    await page.keyboard.press('Tab');
    if ((await page.evaluate(() => document.activeElement.textContent)) === name) return;
  }
  throw new Error(`the keyboard does not reach ${name}`);
}

t.test('acting from the dashboard', needsChromium, async (t) => {
  const browser = await launch(t);
  const open = (t, fleet, link = '') => visit(t, browser, `${fleet.url}/${link}`, { token: TOKENS.operator });

  await t.test('an operator clears all that needs a person, by keyboard alone', async (t) => {
    const fleet = await busyFleet(t);
    const { page, faults } = await open(t, fleet);
    page.on('dialog', (dialog) => dialog.accept());
    await settled(page, 'Overview');
    for (const name of ['Close escalation', 'Turn off alarm', 'Add 10 turns', 'Retry']) {
      await tabTo(page, name);
      await page.keyboard.press('Enter');
      if (name === 'Retry') await refreshUntil(page, page.getByText('Nothing needs a person'));
      await page.getByRole('button', { name }).waitFor({ state: 'detached' });
      t.equal(
        await section(page, 'Needs a person').and(page.locator(':focus-within')).count(),
        1,
        'the focus stays near',
      );
    }
    t.equal((await fleet.must('get', '/lanes/worker-2/streak')).escalation, null);
    t.equal((await fleet.must('get', '/lanes/merge/streak')).silent, false);
    t.match(await fleet.must('get', '/goals/flaky-checkout'), { status: 'open', max_turns: 14 });
    t.same((await fleet.must('get', '/deliveries?status=failed')).items, []);

    await page.getByRole('link', { name: 'Deliveries' }).click();
    await page.getByRole('button', { name: 'Send a test' }).click();
    await told(page, 'on-call: delivered');
    t.same(faults, []);
  });

  await t.test('a label reaches the decision and the bench', async (t) => {
    const fleet = await startFleet(t);
    const [{ id }] = await fleet.goal('rounding', ['real']);
    const { page } = await open(t, fleet);
    await section(page, 'Bench').getByText('By construction: no truth labels').waitFor();
    await page.getByRole('button', { name: '1 of 50 turns' }).click();
    await page.getByRole('button', { name: 'Not done' }).dblclick();
    await page.getByText('Labelled not done: the gate was wrong').waitFor();
    await page.locator('.goal').getByText('labelled not done').waitFor();
    await page.locator('.gated').getByText('1 false claim of 1').waitFor();
    t.equal((await fleet.must('get', `/decisions/${id}`)).truth, false);

    await page.getByRole('button', { name: 'Done', exact: true }).click();
    await page.getByRole('button', { name: 'Done', exact: true, pressed: true }).waitFor();
    t.equal((await fleet.must('get', `/decisions/${id}`)).truth, true);

    await page.getByRole('button', { name: 'Remove label' }).click();
    await told(page, 'Removed the label.');
    t.equal((await fleet.must('get', `/decisions/${id}`)).truth, undefined);
  });

  await t.test('cancelling asks first, and a refused action says why', async (t) => {
    const fleet = await startFleet(t);
    await fleet.goal('first', ['false'], { lane: 'worker-1', max_turns: 1 });
    await fleet.goal('second', [], { lane: 'worker-1' });
    const { page } = await open(t, fleet, '#/goals/first');
    await page.getByRole('button', { name: 'Cancel goal' }).click();
    await page.getByRole('button', { name: 'Add 10 turns' }).click();
    await told(page, 'second');
    t.equal((await fleet.must('get', '/goals/first')).status, 'exhausted', 'the question was dismissed');

    page.once('dialog', (dialog) => dialog.accept());
    await page.getByRole('button', { name: 'Cancel goal' }).click();
    await told(page, 'Cancelled first.');
    t.equal((await fleet.must('get', '/goals/first')).status, 'cancelled');
  });

  await t.test('it refreshes itself, and gives no all-clear once the service is gone', async (t) => {
    const fleet = await startFleet(t);
    await fleet.cycles('worker-1', '+');
    await fleet.goal('rounding', []);
    const { page } = await open(t, fleet);
    await settled(page, 'Overview');

    await fleet.must('post', '/adjudicate', { goal: 'rounding', claimed_done: true, head_ref: 'no-such-branch' });
    await page.clock.fastForward(REFRESH_MS);
    await section(page, 'Needs a person')
      .getByText(/could not look: .*no-such-branch/)
      .waitFor();
    await page.getByRole('img', { name: 'Recent turns, oldest first: Refused' }).waitFor();

    await fleet.must('post', '/adjudicate', { goal: 'rounding', claimed_done: false });
    await page.clock.fastForward(REFRESH_MS);
    await page.getByText('Nothing needs a person').waitFor();

    await fleet.close();
    await page.clock.fastForward(REFRESH_MS);
    await page.getByText('Not updating').waitFor();
    t.match(await section(page, 'Needs a person').textContent(), 'This is as of');
    t.equal(await page.getByText('Nothing needs a person').count(), 0);
    t.equal(await section(page, 'Lanes').getByRole('link').textContent(), 'worker-1', 'the old data stays');
  });

  await t.test('long lists are paged, and no kind of alert is crowded out', async (t) => {
    const fleet = await startFleet(t);
    await fleet.goal('spent', ['false'], { max_turns: 1 });
    for (let lane = 1; lane <= 7; lane++) await fleet.cycles(`worker-${lane}`, '---');
    await fleet.cycles('worker-1', '.'.repeat(30));
    const { page } = await open(t, fleet);
    await settled(page, 'Overview');
    const alerts = section(page, 'Needs a person').getByRole('listitem');
    t.match(await alerts.allTextContents(), { length: 6, 5: /^Exhausted goal/ });
    t.match(await alerts.first().textContent(), 'worker-7', 'the newest is in view');
    await page.getByRole('button', { name: 'Show all 8' }).click();
    await alerts.nth(7).waitFor();

    await page.goto(`${fleet.url}/#/lanes/worker-1`);
    await page.getByRole('link', { name: 'Next page' }).click();
    await page.getByRole('link', { name: 'Next page' }).waitFor({ state: 'detached' });
    await page.getByRole('link', { name: 'First page' }).waitFor();
    t.same(await page.locator('td:first-child').allTextContents(), ['3', '2', '1']);
  });
});
