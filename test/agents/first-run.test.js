import { readFileSync } from 'node:fs';
import t from 'tap';
import { EDIT } from '../cli/support.js';
import { TestRepo } from '../support/repo.js';
import { needsPrograms, OfflineAccount } from './support/offline.js';
import { DONE, FIXES, NO_READERS, NO_WALLS, redProject } from './support/project.js';

const run = (words) =>
  `loopgate run --prompt 'Multiply by quantity.' --max-turns 2 --max-pause 5m ${NO_READERS} ${words}`;
const write = (file_path, content) => ({ tool: 'Write', input: { file_path, content } });

t.test('one command, in a repository that has never seen loopgate', needsPrograms(), async (t) => {
  const repo = new TestRepo({
    'package.json': '{"scripts":{"test":"node --test"}}',
    'double.js': 'module.exports = (n) => n + 2;\n',
    'test/double.test.js': `require('node:test')('doubles', () => require('node:assert').equal(require('../double')(4), 8));`,
  });
  const script = [
    write('loopgate-terms.json', '{"kind":"behaviour","requirements":["The failing test passes."]}'),
    { text: 'The test is there already.' },
    { tool: 'Read', input: { file_path: `${repo.dir}/double.js` } },
    { tool: 'Edit', input: { file_path: `${repo.dir}/double.js`, old_string: '+', new_string: '*' } },
    { shell: 'npm test' },
    { shell: `git commit -qam 'fix: double'` },
    DONE,
    write('loopgate-review.json', '{"objections":[]}'),
    { text: 'No objection.' },
  ];
  const line = 'loopgate run --agent claude --prompt "Make the failing test pass" --max-turns 1';
  const ran = await new OfflineAccount().run(repo.dir, line, { script });
  t.equal(ran.code, 0, 'witnessed', ran);
  t.notMatch(ran.stdout, 'refused');
  t.match(ran.stdout, /The examiner is done.*The reviewer .* is done.*did not object/s);
});

t.test('a task list with an examiner, as the docs print it', needsPrograms(), async (t) => {
  const testOf = (name, n) =>
    `const { test } = require('node:test');\ntest('${name}', () => require('node:assert').equal(require('../math').triple(${n}), ${n * 3}));\n`;
  const repo = new TestRepo({
    'package.json': '{"scripts":{"test":"node --test"}}',
    'math.js': 'exports.one = 1;\n',
    'test/one.test.js': `require('node:test')('one', () => require('node:assert').equal(require('../math').one, 1));`,
    'TASKS.md': '- [ ] Add triple(n) to math.js\n',
  });
  const examiner = [write('test/hidden.test.js', testOf('triples any number', 7)), { text: 'Written.' }];
  const agent = [
    { tool: 'Read', input: { file_path: 'math.js' } },
    write('math.js', 'exports.one = 1;\nexports.triple = (n) => n * 3;\n'),
    write('test/triple.test.js', testOf('triples', 4)),
    { shell: `git add math.js test && git commit -qm 'feat: triple'` },
    DONE,
  ];
  const line =
    'loopgate run --agent claude --tasks TASKS.md --examiner claude --no-reviewer --report night.md --max-turns 1';
  const ran = await new OfflineAccount().run(repo.dir, line, { script: [...examiner, ...agent] });
  t.equal(ran.code, 0, 'witnessed', ran);
  t.match(readFileSync(`${repo.dir}/night.md`, 'utf8'), /The held-out tests pass/);
  t.notMatch(ran.requests.slice(examiner.length).join(), 'triples any number', 'the agent never sees them');
});

const WRITERS = { claude: 'Write', gemini: 'write_file' };
for (const [agent, tool] of Object.entries(WRITERS)) {
  t.test(`${agent} edits above its folder`, needsPrograms(), async (t) => {
    const repo = new TestRepo({
      'package.json': '{"scripts":{"test":"node --test"}}',
      'test/double.test.js': `require('node:test')('doubles', () => require('node:assert').equal(require('../double')(4), 8));`,
    });
    const edit = { tool, input: { file_path: `${repo.dir}/double.js`, content: 'module.exports = (n) => n * 2;\n' } };
    const commit = { shell: `git add ../double.js && git commit -qm 'feat: double'` };
    const script = [edit, DONE, commit, DONE];
    const ran = await new OfflineAccount().run(`${repo.dir}/test`, run(`--agent ${agent}`), { script });
    t.equal(ran.code, 0, 'witnessed', ran);
    t.match(ran.stdout, 'Turn 2');
  });
}

t.test('a harmless refusal ends nothing', needsPrograms(), async (t) => {
  const script = [{ shell: 'node -e 1' }, { shell: EDIT }, DONE, FIXES, DONE];
  const ran = await new OfflineAccount().run(redProject({}, NO_WALLS).dir, run('--agent claude'), { script });
  t.equal(ran.code, 0, 'witnessed', ran);
  t.match(ran.stdout, /refused.*Turn 2/s);
});

const STOPPED_AT_ONCE = [
  ['-- claude -p', [FIXES, DONE], /--permission-mode acceptEdits --allowedTools .*'Bash\(git commit \*\)'/],
  ['-- codex exec -', [FIXES, DONE], /--sandbox workspace-write --add-dir \.git/],
  ['-- codex exec -s workspace-write -', [FIXES, DONE], /refused a commit.*--add-dir \.git/],
  ['-- gemini --skip-trust', [FIXES, DONE], /--yolo/],
  ['-- gemini', [], /trusted directory/],
  ['--agent claude', [{ status: 401 }], /401/],
];
for (const [words, script, cause] of STOPPED_AT_ONCE) {
  t.test(`run ${words} stops after one turn, and says why`, needsPrograms(), async (t) => {
    const ran = await new OfflineAccount().run(redProject().dir, run(`--json ${words}`), { script });
    t.equal(ran.code, 2, 'an error', ran);
    t.match(JSON.parse(ran.stdout).why, cause);
    t.notMatch(ran.stderr, 'Turn 2');
  });
}
