import t from 'tap';
import { startService } from '../support/service.js';
import {
  DESKTOP,
  launch,
  needsChromium,
  overflow,
  PHONE,
  section,
  settled,
  signIn,
  violationsOn,
  visit,
} from './browser.js';
import { busyFleet, TOKENS } from './fleet.js';

t.test('reading the dashboard', needsChromium, async (t) => {
  const browser = await launch(t);
  const fleet = await busyFleet(t);
  const open = (t, link, options) => visit(t, browser, `${fleet.url}/${link}`, { token: TOKENS.operator, ...options });
  const views = {
    '#/': 'Overview',
    '#/lanes': 'Lanes',
    '#/lanes/worker-2': 'Lane worker-2',
    '#/goals': 'Goals',
    '#/goals/flaky-checkout': 'Goal flaky-checkout',
    [`#/decisions/${fleet.decisions[1].id}`]: 'Decision',
    '#/bench?source=live': 'Bench',
    '#/decisions': 'Decisions',
    '#/deliveries': 'Deliveries',
    '#/reviews': 'Reviews',
    '#/queue': 'Queue',
  };

  async function* everyView(page) {
    for (const [link, heading] of Object.entries(views)) {
      await page.goto(`${fleet.url}/${link}`);
      await settled(page, heading);
      yield heading;
    }
  }

  await t.test('the overview puts what needs a person first', async (t) => {
    const { page, faults } = await open(t, '');
    await settled(page, 'Overview');
    t.same(await page.locator('h2').allTextContents(), ['Needs a person', 'Lanes', 'Goals', 'Bench']);
    t.match(await section(page, 'Needs a person').getByRole('listitem').allTextContents(), [
      /^Escalationworker-2.*No progress in 4 cycles, from 16 to 19\. Unmoved: #212, #230/,
      /^Silent lanemerge/,
      /^Exhausted goalflaky-checkout.*Spent 4 turns/,
      /^Failed deliveryon-call.*lane\.stalled of worker-2.*410/,
    ]);
    await page.waitForFunction(() => document.title === '(4) Overview · loopgate');

    const strip = section(page, 'Lanes').getByRole('listitem').filter({ hasText: 'worker-2' }).getByRole('img');
    t.match(await strip.getAttribute('aria-label'), /oldest first: 3 progress, 1 no progress, .* 4 no progress$/);
    t.equal(await strip.locator('.no_progress').count(), 7);
    t.equal(await strip.locator('.cycle').last().getAttribute('title'), 'Cycle 19: no progress');

    await page.getByRole('img', { name: 'Recent turns, oldest first: No claim, Not yet, Witnessed' }).waitFor();
    await page.getByRole('button', { name: '3 of 50 turns' }).click();
    await page.locator('.timeline').waitFor();
    const turns = await page.locator('.timeline > li').allTextContents();
    t.match(turns, [/^Witnessedturn 3/, /^Not yetturn 2/, /^No claimturn 1/]);
    t.match(turns[1], fleet.decisions[1].findings[0].detail);
    t.same(faults, []);
  });

  await t.test('a shared link survives sign-in, and never holds the token', async (t) => {
    const link = '#/decisions?verdict=WITNESSED&goal=price-rounding';
    const { page } = await open(t, link, { token: 'not-a-token-of-this-service' });
    await page.getByText('The service does not know that token.').waitFor();
    await signIn(page, 'curly “quotes”');
    await page.getByText('A token has only ASCII').waitFor();
    await signIn(page, ` Bearer ${TOKENS.reader} `);
    await settled(page, 'Decisions');
    t.match(await page.locator('.timeline > li').allTextContents(), { length: 1, 0: /^Witnessed/ });
    t.equal(page.url(), `${fleet.url}/${link}`);

    await page.getByLabel('Verdict').selectOption('Not yet');
    await page.getByLabel('Goal', { exact: true }).fill(' flaky-checkout ');
    await page.keyboard.press('Enter');
    await page.waitForURL(/#\/decisions\?verdict=NOT_YET&goal=flaky-checkout$/);
    t.equal(await page.locator(':focus').getAttribute('name'), 'goal', 'filtering keeps the focus');
    await page.reload();
    await settled(page, 'Decisions');
    t.equal(await page.getByLabel('Verdict').inputValue(), 'NOT_YET');
    t.equal(await page.locator('.timeline > li').count(), 4, 'a reload keeps the sign-in and the filters');

    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByLabel('Token').waitFor();
    t.equal(await page.evaluate(() => sessionStorage.length + localStorage.length + document.cookie.length), 0);
  });

  await t.test('a token that stops working leads back to sign-in, with no data left on view', async (t) => {
    const { page } = await open(t, '');
    await settled(page, 'Overview');
    await page.evaluate(() => sessionStorage.setItem('loopgate.token', 'since-revoked'));
    await page.clock.fastForward(5000);
    await page.getByText('The service no longer accepts this sign-in.').waitFor();
    t.notMatch(await page.locator('body').textContent(), 'worker-2');
  });

  await t.test('a reader sees no control that changes anything', async (t) => {
    const { page } = await open(t, '', { token: TOKENS.reader });
    const harmless = /^(\d+ of \d+ turns|Filter|Show all|Show diff|Export episodes|Choose or drop an episode file)$/;
    for await (const view of everyView(page)) {
      const buttons = await page.locator('main button').allTextContents();
      t.same(
        buttons.filter((name) => !harmless.test(name)),
        [],
        view,
      );
    }
  });

  await t.test('an agent sees its own lanes, and no error about the rest', async (t) => {
    const { page } = await open(t, '', { token: TOKENS.agent });
    await settled(page, 'Overview');
    t.same(await section(page, 'Lanes').getByRole('link').allTextContents(), ['worker-1']);
    t.equal(await page.getByText(/^(Bench|Deliveries)$/).count(), 0);
    t.equal(await page.getByRole('alert').count(), 0);
  });

  await t.test('a bad link says what is wrong', async (t) => {
    const { page, faults } = await open(t, '#/goals/nothing');
    await page.getByText('There is no goal named nothing.').waitFor();
    await page.goto(`${fleet.url}/#/goals?status=finished`);
    await page.getByRole('alert').filter({ hasText: 'status' }).waitFor();
    await page.goto(`${fleet.url}/#/goals?lane=nobody`);
    await page.getByText('Nothing matches').waitFor();
    for (const link of ['#/goals/..', '#/lanes/%', '#/constructor', '#/goals/a/b']) {
      await page.goto(`${fleet.url}/${link}`);
      await page.reload();
      await settled(page, 'No such page');
    }
    t.same(faults, []);
  });

  for (const [colorScheme, viewport] of Object.entries({ light: DESKTOP, dark: PHONE })) {
    await t.test(`every view is accessible and fits: ${colorScheme}, ${viewport.width} pixels wide`, async (t) => {
      const { page, faults } = await open(t, '', { colorScheme, viewport });
      for await (const view of everyView(page)) {
        t.same(await violationsOn(page), [], view);
        t.equal(await overflow(page), 0, `${view} needs no sideways scrolling`);
      }
      const text = await page.evaluate(() => getComputedStyle(document.body).color);
      t.equal(Number(/\d+/.exec(text)[0]) > 128, colorScheme === 'dark', 'the text is light only in the dark');
      t.same(faults, []);
    });
  }

  await t.test('a new service with no tokens needs no sign-in, and says what to do', async (t) => {
    const { page } = await visit(t, browser, (await startService(t)).url);
    await settled(page, 'Overview');
    t.match(await section(page, 'Needs a person').textContent(), 'Nothing needs a person');
    t.match(await section(page, 'Lanes').textContent(), 'loopgate check --lane');
    t.match(await section(page, 'Goals').textContent(), 'loopgate run');
    t.match(await section(page, 'Bench').textContent(), /No goal has ended yet.*SIMULATED/);
    await page.getByRole('link', { name: 'Deliveries' }).click();
    await page.getByRole('button', { name: 'Send a test' }).click();
    await page.getByText('There is no receiver.').waitFor();
  });
});
