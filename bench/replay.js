// Replays the latest commits of projects as tasks, to show how often ordinary work needs a person or meets a dead end.
// Usage: node bench/replay.js [--count N] [--skip N] [--no-bots] CONFIG...
// Each CONFIG is a loopgate.yaml that names a local clone. A commit's subject is the task, and its parent is the base.
// Only the criterion of the task's kind applies. No decision is stored, but installs stay cached in the data_dir.
import { randomUUID } from 'node:crypto';
import { parseArgs } from 'node:util';
import { withTrialService } from '#src/cli/connect.js';
import { loadConfig } from '#src/config/load.js';
import { runGit } from '#src/git/command.js';
import { findGitDir } from '#src/git/discover.js';
import { kindOfTask } from '#src/lists/task-kind.js';
import { criteriaForTask } from '#src/loop/criteria.js';
import { messageOf } from '#src/support/errors.js';
import { counted, firstLines, formatDuration, oneLine, shortId } from '#src/support/text.js';

const [WITNESSED, PERSON, DEAD_END] = ['witnessed', 'needs a person', 'dead end'];
const BOT = /\bbot\]?$/i;
const FINDINGS_SHOWN = 5;

/** The chosen commits of the first-parent line. The oldest comes first, so that its runs can serve the next one's base. */
async function commitsOf(path, { count, skip, noBots }) {
  const log = [
    'log',
    '--first-parent',
    '--no-merges',
    '--min-parents=1',
    '--format=%H%x00%P%x00%an%x00%s',
    'HEAD',
    '--',
  ];
  const { stdout } = await runGit({ gitDir: await findGitDir(path) }, log);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\0'))
    .map(([id, base, author, subject]) => ({ id, base, author, subject }))
    .filter(({ author }) => !(noBots && BOT.test(author)))
    .slice(skip, skip + count)
    .reverse();
}

async function projectsIn(file, choice) {
  const config = await loadConfig({ file });
  const projects = [];
  for (const [repo, { path, tests }] of Object.entries(config.repos)) {
    if (!path || !tests) throw new Error(`${file}: repos.${repo} needs a path and tests.`);
    const commits = await commitsOf(path, choice);
    if (commits.length === 0) throw new Error(`${file}: repos.${repo} has no commit to replay.`);
    projects.push({ config, repo, commits });
  }
  return projects;
}

async function judge(client, repo, { id, base, subject }, kind) {
  if (kind === 'manual') return { outcome: PERSON, codes: [], details: ['A manual task is left to the owner.'] };
  const goal = randomUUID();
  await client.pinGoal(goal, {
    repo,
    base,
    task: subject,
    criteria: criteriaForTask([{ kind: 'red-green' }], { kind, text: subject }),
    excuse_failing: true,
  });
  // An appeal changes no verdict. It opens a review where only doubts stand.
  const turn = { claimed_done: true, goal, head_ref: id, appeal: 'The project accepted this commit as it is.' };
  const { verdict, reason, summary = '', findings = [], review, retryable } = await client.adjudicate(turn);
  if (verdict === 'WITNESSED') return { outcome: WITNESSED, codes: [], details: [] };

  const blocking = findings.filter((finding) => finding.blocking);
  return {
    outcome: review?.status === 'pending' ? PERSON : DEAD_END,
    codes: blocking.length > 0 ? [...new Set(blocking.map(codeOf))] : [reason],
    details: [
      `${verdict}${retryable ? ', retryable' : ''}: ${oneLine(summary, 400)}`,
      ...firstLines(blocking.map(describe), FINDINGS_SHOWN),
    ],
  };
}

/** A doubt gets a question mark, as in the docs. */
function codeOf({ code, reviewable }) {
  return reviewable ? `${code}?` : code;
}

function describe(finding) {
  const { path, line, subject, detail } = finding;
  const place = path && line ? `${path}:${line}` : path;
  const about = [codeOf(finding), place, subject !== path && subject].filter(Boolean).join(' ');
  return `- ${oneLine(about)}: ${oneLine(detail, 300)}`;
}

async function replay(client, repo, commits) {
  const started = performance.now();
  const results = [];
  console.log(`${repo}, up to ${shortId(commits.at(-1).id)}`);
  for (const commit of commits) {
    const kind = kindOfTask({ title: commit.subject });
    const { outcome, codes, details } = await judge(client, repo, commit, kind);
    const columns = [shortId(commit.id), kind.padEnd(9), outcome.padEnd(PERSON.length), codes.join(',') || '-'];
    console.log(`${columns.join('  ')}  ${oneLine(commit.subject, 120)}`);
    for (const detail of details) console.log(`    ${detail}`);
    results.push({ kind, outcome });
  }
  console.log(`${repo}: ${totalsOf(results)}. It took ${formatDuration(performance.now() - started)}.\n`);
  return results;
}

function totalsOf(results) {
  const shares = [WITNESSED, PERSON, DEAD_END].map((label) => {
    const { length } = results.filter(({ outcome }) => outcome === label);
    return `${label} ${length} (${((100 * length) / results.length).toFixed(1)}%)`;
  });
  return [counted(results.length, 'commit'), ...shares].join(', ');
}

function wholeNumber(flag, text, least) {
  if (/^\d{1,4}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${flag} must be from ${least} to 9999, not ${text}.`);
}

try {
  const options = {
    count: { type: 'string', default: '25' },
    skip: { type: 'string', default: '0' },
    'no-bots': { type: 'boolean' },
  };
  const { values, positionals: files } = parseArgs({ options, allowPositionals: true });
  const choice = {
    count: wholeNumber('--count', values.count, 1),
    skip: wholeNumber('--skip', values.skip, 0),
    noBots: values['no-bots'],
  };
  if (files.length === 0) throw new Error('Name at least one loopgate.yaml.');
  // All are read first, so that a mistake in the last one does not end a long run.
  const projects = [];
  for (const file of files) projects.push(...(await projectsIn(file, choice)));

  const results = [];
  for (const { config, repo, commits } of projects)
    results.push(...(await withTrialService(config, ({ client }) => replay(client, repo, commits))));
  for (const kind of new Set(results.map(({ kind }) => kind).sort()))
    console.log(`${kind}: ${totalsOf(results.filter((result) => result.kind === kind))}`);
  console.log(`In all: ${totalsOf(results)}`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
}
