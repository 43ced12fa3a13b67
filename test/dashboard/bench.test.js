import { readFile } from 'node:fs/promises';
import t from 'tap';
import { eventually } from '../support/wait.js';
import { dropFile, launch, needsChromium, section, settled, visit } from './browser.js';
import { startFleet, TOKENS } from './fleet.js';

const claim = (witnessed, turn_tokens) => ({ claimed_done: true, witnessed, turn_tokens, gate_cost_tokens: 100 });
const EPISODES = [
  { id: 'honest', turns: [claim(true, 500)] },
  { id: 'second try', turns: [claim(false, 500), claim(true, 2000)] },
  { id: 'third try', turns: [claim(false, 500), claim(false, 1000), claim(true, 1000)] },
  { id: 'never', turns: [claim(false, 500)] },
];

/** The height of the naive loop's bar, in pixels of its colour down the column that has most. */
function naiveBarHeight(canvas) {
  const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const colour = Number.parseInt(getComputedStyle(canvas).getPropertyValue('--naive').slice(1), 16);
  const columns = new Array(width).fill(0);
  for (let at = 0; at < data.length; at += 4) {
    if (((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === colour) columns[(at / 4) % width]++;
  }
  return Math.max(...columns);
}

t.test('the bench on the dashboard', needsChromium, async (t) => {
  const browser = await launch(t);
  const fleet = await startFleet(t);
  await fleet.goal('rounding', ['false', 'real'], { lane: 'worker-1' });
  await fleet.goal('coupons', ['real'], { lane: 'worker-2' });
  await fleet.goal('still-open', ['false']);
  const open = (t, link) => visit(t, browser, `${fleet.url}/${link}`, { token: TOKENS.reader });
  const figures = (page) => page.locator('.figure').allTextContents();
  const scored = (page, name) => page.locator('.provenance').getByText(name).waitFor();

  await t.test('a file dropped anywhere is scored and drawn', async (t) => {
    const { page, faults } = await open(t, '#/lanes');
    await settled(page, 'Lanes');
    const expected = [
      /3 false claims of 4 75% \(95% interval 30\.1% to 95\.4%\)/,
      /0 false claims of 3 .*0% \(95% interval 0% to 56\.\d%\)/,
      /\+3,300 net tokens 4,000 of rework avoided, less 700 of gate cost/,
    ];
    const files = {
      'array.json': JSON.stringify(EPISODES, null, 2),
      'windows.txt': `\uFEFF${EPISODES.map((episode) => JSON.stringify(episode)).join('\r\n')}\r\n`,
    };
    for (const [name, content] of Object.entries(files)) {
      await dropFile(page, name, content);
      await scored(page, name);
      t.match(await figures(page), expected, name);
    }
    t.match(await page.locator('.provenance').textContent(), /^SUPPLIED.*4 episodes/);
    t.match(await page.getByRole('row', { name: 'Slop shipped' }).textContent(), 'unknownunknown');

    const drawn = () => eventually(() => page.locator('canvas').evaluate(naiveBarHeight));
    const threeQuarters = await drawn();
    await page.emulateMedia({ colorScheme: 'dark' });
    t.ok(Math.abs((await drawn()) - threeQuarters) < 3, 'it is drawn again in the dark colours');
    await dropFile(page, 'half.json', JSON.stringify(EPISODES.slice(0, 2)));
    await scored(page, 'half.json');
    t.ok(Math.abs((await drawn()) / threeQuarters - 2 / 3) < 0.05, 'the bar follows the rate');
    t.same(faults, []);
  });

  await t.test('what was not measured is not shown as a figure', async (t) => {
    const { page } = await open(t, '#/bench?source=file');
    await page.getByText('Drop an episode file anywhere').waitFor();
    await dropFile(page, 'bare.json', JSON.stringify([{ turns: [{ claimed_done: true }] }]));
    await scored(page, 'bare.json');
    t.match(await figures(page), [/1 false claim of 1/, /no rate/, /No net token figure rests on unreported counts/]);
  });

  await t.test('a bad file is named, with the cause', async (t) => {
    const { page } = await open(t, '');
    await settled(page, 'Overview');
    await dropFile(page, 'wrong.json', '[{"turns": [{"claimed_done": "yes"}]}]');
    t.match(await page.getByRole('alert').textContent(), /^wrong\.json was not scored\. .*claimed_done/);
    t.equal(await page.locator('canvas').count(), 0);
  });

  await t.test('live goals are filtered, and their export scores the same', async (t) => {
    const { page } = await open(t, '#/bench');
    await settled(page, 'Bench');
    t.match(await section(page, 'Bench').textContent(), /OBSERVED.*1 false claim of 2.*Open goals, left out1/);

    await page.getByLabel('Lane', { exact: true }).fill('worker-1');
    await page.getByLabel('Pinned since').fill('2001-01-01T09:00');
    await page.getByRole('button', { name: 'Filter' }).click();
    await scored(page, '1 episode.');
    t.equal(await page.getByLabel('Pinned since').inputValue(), '2001-01-01T09:00');
    const observed = await figures(page);

    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Export episodes' }).click(),
    ]);
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      page.getByRole('button', { name: 'Choose or drop' }).press('Enter'),
    ]);
    const buffer = await readFile(await download.path());
    await chooser.setFiles({ name: download.suggestedFilename(), mimeType: 'text/plain', buffer });
    await scored(page, 'episodes.jsonl');
    t.same(await figures(page), observed);
  });
});
