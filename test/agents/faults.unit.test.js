import fc from 'fast-check';
import t from 'tap';
import { apiFault } from '#src/agents/readers/faults.js';
import { resetTimeIn } from '#src/agents/readers/reset-time.js';
import { holds } from '../support/property.js';

// The zone of a time that names none. Its clocks change on 10 March and 3 November 2030.
process.env.TZ = 'America/New_York';
const NOW = Date.parse('2030-03-09T15:00:00Z');
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

t.test('the kind of an error, by its words', async (t) => {
  const PLAN = 'You exceeded your current quota, please check your plan and billing details.';
  const cases = {
    usage_limit: [
      "You've hit your 5-hour limit · resets 5:14am (UTC)",
      'You’ve hit your usage limit. Visit the site to purchase more credits or try again at 2:14 PM.',
      'You’ve hit your usage limit. Try again later.',
      'You have exhausted your daily quota on this model.',
      `${PLAN}\n* Quota exceeded for metric: requests, limit: 50\nPlease retry in 3600.5s.`,
      `${PLAN} For more information on this error, head to: https://ai.google.dev/gemini-api/docs/rate-limits.`,
      "Quota exceeded for quota metric 'Requests' and limit 'Requests per minute'",
    ],
    out_of_credit: [
      'Credit balance is too low',
      'Quota exceeded. Check your plan and billing details.',
      PLAN,
      `${PLAN}\n* Quota exceeded for metric: requests, limit: 0\nPlease retry in 40s.`,
      'Your workspace is out of credits. Add credits to continue.',
      'Your project has exceeded its monthly spending cap.',
      "You've hit your monthly spend limit",
    ],
    signed_out: [
      'Login expired · Please run /login',
      'OAuth token has expired. Please obtain a new token or refresh your existing token.',
      'Your access token could not be refreshed. Please log out and sign in again.',
      'API key not valid. Please pass a valid API key.',
    ],
    own_limit: [
      'Prompt is too long',
      "Codex ran out of room in the model's context window.",
      'Reached max session turns for this session.',
    ],
    unusable: ['unexpected status 403 Forbidden'],
    outage: ['Overloaded. Try again in 5 minutes.', 'Selected model is at capacity.', ''],
  };
  for (const [kind, messages] of Object.entries(cases))
    for (const message of messages) t.equal(apiFault(message, {}, NOW).kind, kind, message);
  t.equal(apiFault(`Rate limit. ${'Words. '.repeat(200)}Retry in 9s.`, {}, NOW).resetsAt, NOW + 9000, 'a long message');
});

t.test('the time of a reset, as the programs write it', async (t) => {
  for (const [words, expected] of [
    ['Your quota will reset after 2h3m4s.', '2030-03-09T17:03:04Z'],
    ['Please retry in 3600.5s.', '2030-03-09T16:00:00.500Z'],
    ['Please try again in 250ms.', '2030-03-09T15:00:00.250Z'],
    ['It will reset in 1 day, 2 hours and 5 minutes.', '2030-03-10T17:05:00Z'],
    ['or try again at 2:14 PM.', '2030-03-09T19:15:00Z'],
    ['or try again at 12:00 PM.', '2030-03-09T17:01:00Z'],
    ['Try again at Mar 10th, 2030 6:48 AM.', '2030-03-10T10:49:00Z'],
    ['resets 5pm (UTC)', '2030-03-09T17:01:00Z'],
    ['resets 12:30am (Asia/Tokyo)', '2030-03-09T15:31:00Z'],
    ['resets 5am (Europe/Paris)', '2030-03-10T04:01:00Z'],
    ['resets Mar 12 at 9am (UTC)', '2030-03-12T09:01:00Z'],
    ['You will regain access on 2030-04-01 at 00:00 UTC.', '2030-04-01T00:01:00Z'],
  ]) {
    t.equal(resetTimeIn(words, NOW), Date.parse(expected), words);
  }
  t.equal(resetTimeIn('resets Jan 2, 9am (UTC)', Date.parse('2030-12-30')), Date.parse('2031-01-02T09:01:00Z'));
});

t.test('a time that is past or nonsense is none', async (t) => {
  for (const words of [
    'Your quota will reset after 0s.',
    'retry in -5s',
    'retry in 99999999999999999999999h',
    'try again in 3 months',
    'try again at 7:00 AM',
    'try again at 13:00 PM',
    'try again at 25:61',
    'try again at 11',
    'try again at Jan 4th, 1970 6:48 AM',
    'resets 2:55pm (UTC)',
    'resets 5pm (Nowhere/Land)',
    'regain access on 2030-13-45 at 00:00 UTC',
  ]) {
    t.equal(resetTimeIn(words, NOW), undefined, words);
  }
});

t.test('a delay is read back exactly', (t) =>
  holds(t, [fc.nat(200), fc.nat(59), fc.integer({ min: 1, max: 59 })], (h, m, s) =>
    [`reset after ${h}h${m}m${s}s.`, `Try again in ${h} hours ${m} minutes ${s} seconds`].every(
      (words) => resetTimeIn(words, NOW) === NOW + h * HOUR + m * MINUTE + s * 1000,
    ),
  ),
);

t.test('a time on the clock is read back within its minute, in any zone', (t) => {
  const zones = fc.constantFrom(undefined, 'UTC', 'Asia/Kathmandu', 'Pacific/Kiritimati', 'America/Los_Angeles');
  const [starts, waits] = [fc.integer({ min: -90 * DAY, max: 90 * DAY }), fc.integer({ min: 1, max: 7 * DAY })];
  return holds(t, [zones, starts, waits], (timeZone, start, wait) => {
    const [now, reset] = [NOW + start, NOW + start + wait];
    const written = new Date(reset).toLocaleString('en-US', { timeZone, dateStyle: 'medium', timeStyle: 'short' });
    const read = resetTimeIn(`try again at ${written.replace(/\s/g, ' ')}${timeZone ? ` (${timeZone})` : ''}.`, now);
    return read > reset && read <= reset + MINUTE;
  });
});

t.test('any words give a time within the next month, or none', (t) => {
  const word = fc.oneof(
    fc.constantFrom('at', 'in', 'on', 'Feb', '30th,', '2030', '5pm', '9:99', 'h', 'days', '(UTC)', '(x)', '1e9', '0'),
    fc.nat().map(String),
    fc.string(),
  );
  return holds(t, [fc.constantFrom('try again', 'resets', 'retry in'), fc.array(word)], (lead, words) => {
    const time = resetTimeIn([lead, ...words].join(' '), NOW);
    return time === undefined || (time > NOW && time <= NOW + 32 * DAY);
  });
});
