import t from 'tap';
import { sameCase } from '#src/witnesses/citation/case-names.js';
import { createCitationBackend } from '#src/witnesses/citation/index.js';
import { mockServer } from '../../support/mock.js';

const ON_RECORD = {
  '410 U.S. 113': ['Roe v. Wade'],
  '93 S. Ct. 705': ['Roe v. Wade'],
  '347 U.S. 483': ['Brown v. Board of Education'],
  '387 U.S. 1': ['In Re GAULT'],
  '1 H. 150': ['Louis v. Steamboat Buckeye', 'Fell v. Parke'],
  '925 F.3d 1339': [],
};

function lookUp(text) {
  return [...text.matchAll(/\d+ (U\.S\.|S\. Ct\.|H\.|F\.3d|Umbrella) \d+/g)].map(({ 0: citation, index }) => {
    const names = ON_RECORD[citation];
    return {
      citation,
      start_index: index,
      end_index: index + citation.length,
      status: names ? ([404, 200][names.length] ?? 300) : 400,
      clusters: (names ?? []).map((case_name) => ({ case_name, case_name_full: '', case_name_short: null })),
    };
  });
}

let trouble;
const server = await mockServer(t, ({ body }) => trouble ?? { body: lookUp(new URLSearchParams(body).get('text')) });
const backendAt = (api_url) => createCitationBackend({ courtlistener: { token: 'cl-token', api_url } });
const cite = (subject, backend = backendAt(server.url)) =>
  backend.look({ subject }, { signal: new AbortController().signal });

t.test('asks as CourtListener documents', async (t) => {
  for (const root of [server.url, `${server.url}/`, `${server.url}/api/rest/v4/`]) {
    await cite('A & B v. C,\u00a0410  U.S. 113', backendAt(root));
    t.has(server.calls.at(-1), {
      method: 'POST',
      url: '/api/rest/v4/citation-lookup/',
      headers: { authorization: 'Token cl-token', 'content-type': 'application/x-www-form-urlencoded' },
      body: 'text=A+%26+B+v.+C%2C+410+U.S.+113',
    });
  }
});

t.test('verdicts', async (t) => {
  const cases = {
    RESOLVED_MATCH: [
      '410 U.S. 113',
      'Roe v. Wade (410 U.S. 113)',
      'See, e.g., *Roe v. Wade*, 410 U.S. 113, 120, 93 S. Ct. 705 (1973).',
      '410 U.S. 113 (Roe v. Wade)',
      'Roe, 410 U.S. 113',
      'In re Gault, 387 U.S. 1 (1967)',
      'Roe v. Wade, 410 U.S. 113 (1973); Brown v. Bd. of Educ., 347 U.S. 483 (1954)',
      'Roe v. Wade, 410 U.S. 113 and Brown v. Board, 347 U.S. 483',
      'Roe v. Wade, 410 U.S. 113; 347 U.S. 483',
      'Roe v. Wade, 410 U.S. 113 (1973) (discussing Griswold v. Connecticut)',
      'Fell v. Parke, 1 H. 150',
    ],
    RESOLVED_MISMATCH: [
      'Varghese v. China Southern Airlines, 410 U.S. 113',
      'Roe v. Smith, 410 U.S. 113',
      'Wade v. Roe, 410 U.S. 113',
      '410 U.S. 113 (Smith v. Jones)',
      '410 U.S. 113, Smith v. Jones',
      'In re Winship, 387 U.S. 1',
      'Roe v. Wade, 410 U.S. 113, 347 U.S. 483',
      'Roe v. Wade, 410 U.S. 113; Smith v. Jones, 347 U.S. 483',
      'Fell v. Buckeye, 1 H. 150',
    ],
    UNRESOLVED: [
      'Varghese v. China Southern Airlines Co., 925 F.3d 1339 (11th Cir. 2019)',
      '33 Umbrella 422',
      '12 Made Up 34',
      '1 H. 150',
      'Roe v. Wade, 410 U.S. 113; Smith v. Jones, 12 Made Up 34',
    ],
  };
  for (const [reason, subjects] of Object.entries(cases)) {
    const outcome = reason === 'RESOLVED_MATCH' ? 'witnessed' : 'not_yet';
    for (const subject of subjects) t.has(await cite(subject), { outcome, reason, rung: 'case-law' }, subject);
  }
  const { detail } = await cite('Smith v. Jones, 410 U.S. 113');
  t.equal(detail, '"410 U.S. 113" is "Roe v. Wade", not "Smith v. Jones".');
});

t.test('names as lawyers shorten them', async (t) => {
  const cases = [
    ['Brown v. Board of Education of Topeka', 'Brown v. Board of Education', true],
    ['Miranda vs State of Arizona', 'Miranda v. Arizona', true],
    ['U.S. v. Nixon', 'United States v. Nixon', true],
    ['NLRB v. Jones & Laughlin Steel Corp.', 'National Labor Relations Board v. Jones & Laughlin Steel', true],
    ['Federal Trade Commission v. Actavis', 'FTC v. Actavis, Inc.', true],
    ["Nat'l Fed’n of Indep. Bus. v. Sebelius", 'National Federation of Independent Business v. Sebelius', true],
    ['N.Y. Times Co. v. Sullivan', 'New York Times Co. v. Sullivan', true],
    ['Zicherman v. China S. Airlines', 'Zicherman v. China Southern Airlines', true],
    ['Pena v. Colorado', 'Peña-Rodriguez v. Colorado', true],
    ['United States v. Smith', 'United States v. Nixon', false],
    ['State Farm v. Campbell', 'State v. Campbell', false],
    ['Miller v. United Airlines', 'Miller v. United States', false],
    ['Brow v. Board', 'Brown v. Board of Education', false],
    ['R. v. W.', 'Roe v. Wade', false],
    ['The v. Inc.', 'Roe v. Wade', false],
    ['Gault v. Arizona', 'In re Gault', false],
  ];
  for (const [cited, recorded, same] of cases) t.equal(sameCase(cited, recorded), same, `${cited} / ${recorded}`);
});

t.test('refuses where it could not look', async (t) => {
  t.teardown(() => {
    trouble = undefined;
  });
  await t.rejects(cite('410 U.S. 113 "a right of privacy"'), /quote from a court opinion cannot be checked/);
  const cases = [
    [{ status: 401 }, /check citations.courtlistener.token/],
    [{ body: [{ citation: '410 U.S. 113', status: 429, clusters: [] }] }, /status 429/],
    [{ body: [{ citation: '410 U.S. 113', status: 200, clusters: [] }] }, /gave no case/],
    [{ body: lookUp('347 U.S. 483') }, /was not asked/],
  ];
  for (const [reply, message] of cases) {
    trouble = reply;
    await t.rejects(cite('410 U.S. 113'), message);
  }
});

t.test('waits as long as it is told to', async (t) => {
  let now = Date.UTC(2030, 0, 1);
  t.capture(Date, 'now', () => now);
  const backend = backendAt(server.url);
  trouble = { status: 429, body: { wait_until: '2030-01-01T00:00:20+00:00' } };
  await t.rejects(cite('410 U.S. 113', backend), { retryable: true, retryAfterMs: 20_000 });
  trouble = undefined;
  await t.rejects(cite('410 U.S. 113', backend), /rate limit/);
  now += 20_000;
  t.equal((await cite('410 U.S. 113', backend)).outcome, 'witnessed');
});
