import t from 'tap';
import { createCommandBackend } from '#src/witnesses/command/index.js';
import { executorFor, withBubblewrap } from '../../support/claims.js';
import { TestRepo } from '../../support/repo.js';
import { witnessInputOf } from '../../support/witness-input.js';

const MODULES = new URL('../../../node_modules', import.meta.url).pathname;
const GREP = { command: '! grep -rn "var " src' };
const OLD = { 'src/a.js': 'var a = 1;\nexport const one = a;\nexport const more = one + a;\n', 'src/b.js': 'let b;\n' };

/** Gives a function that judges some work on `base`. It tells the outcome, and then each doubt and blocker. */
async function judgeOn(t, base, config) {
  const backend = createCommandBackend({ type: 'command', mounts: [MODULES], ...config }, await executorFor(t));
  return async (work, { baseline = 'base', ...input } = {}) => {
    const repo = new TestRepo(base);
    repo.commit('Do the work', work);
    const runs = [];
    const request = { kind: 'witness', ref: 'HEAD', source: 'lint', subject: 'lint', baseline: baseline || undefined };
    const given = await witnessInputOf(t, repo, { base: repo.base, ...input });
    const seen = await backend.look(request, { ...given, report: (step) => runs.push(step) });
    const blockers = (seen.findings ?? []).filter(({ blocking }) => blocking).map(({ detail }) => detail);
    return {
      ...seen,
      runs,
      told: [seen.outcome, ...(seen.doubts ?? []).map(({ code }) => code), ...blockers].join('\n'),
    };
  };
}

t.test('old problems may stay, and only new ones are shown', withBubblewrap, async (t) => {
  const judge = await judgeOn(t, OLD, GREP);
  const shifted = { 'src/a.js': `// One.\n${OLD['src/a.js']}` };
  t.match(await judge(shifted), {
    told: /^witnessed$/,
    detail: /base too. It printed no new problem. Only what it printed/,
  });
  t.equal((await judge({ 'src/a.js': null, 'src/c.js': OLD['src/a.js'] })).told, 'witnessed', 'a move');
  t.equal((await judge({ 'src/a.js': null })).told, 'witnessed', 'a deletion');
  t.equal((await judge({ 'src/b.js': 'var b;\n' })).told, 'not_yet\nsrc/b.js:1:var b;');
  const swapped = await judge({ 'src/a.js': 'let a;\n', 'src/b.js': 'var a = 1;\n' });
  t.equal(swapped.told, 'not_yet\nsrc/b.js:1:var a = 1;', 'one fixed and one added');
  t.equal(swapped.runs.filter((step) => step.includes('at the base')).length, 1);

  t.match(await judge(shifted, { baseline: '' }), { outcome: 'not_yet' }, 'strict without the field');
  t.match(await judge(shifted, { base: undefined }), { outcome: 'not_yet', detail: /With no base/ });
  t.match(await judge(shifted, { baseline: 'main' }), { outcome: 'refused', detail: /only be "base".*"main"/ });
});

t.test('Biome, past its limit of diagnostics and its kept output', withBubblewrap, async (t) => {
  const faulty = (name) => `export function ${name}() {\n${'  debugger;\n'.repeat(150)}}\n`;
  const rules = (suspicious) => JSON.stringify({ linter: { rules: { recommended: false, suspicious } } });
  const base = { 'biome.json': rules({ noDebugger: 'error' }), 'src/a.js': faulty('a'), 'src/z.js': faulty('z') };
  const judge = await judgeOn(t, base, { command: `${MODULES}/.bin/biome lint src`, count: 'Found (\\d+) error' });
  t.match(await judge({ 'src/a.js': `// A.\n${faulty('b')}` }), { told: /^witnessed$/, detail: /was 300, and is 300/ });
  const swapped = { 'src/a.js': faulty('a').replace('  debugger;\n', ''), 'src/m.js': 'debugger;\n' };
  t.match((await judge(swapped)).told, /^not_yet\nsrc\/m.js:1:1 lint\/suspicious\/noDebugger/);
  const hidden = { 'src/m.js': '// biome-ignore lint/suspicious/noDebugger: later\ndebugger;\n' };
  t.equal((await judge({ 'src/a.js': hidden['src/m.js'] + faulty('a') })).told, 'not_yet\nCHECK_LOOSENED');
  t.equal((await judge({ 'biome.json': rules({}) })).told, 'not_yet\nCHECK_LOOSENED', 'it hides old problems alone');
});

t.test('tsc', withBubblewrap, async (t) => {
  const wrong = "export const a: number = 'a';\n";
  const base = { 'tsconfig.json': '{"compilerOptions":{"types":[],"lib":["es5"],"skipLibCheck":true}}', 'a.ts': wrong };
  const judge = await judgeOn(t, base, { command: `${MODULES}/.bin/tsc --noEmit --pretty` });
  const edited = await judge({ 'a.ts': `\n${wrong.replace(' a:', ' first:')}`, 'b.ts': 'export {};\n' });
  t.same([edited.told, edited.runs.length], ['witnessed', 2]);
  t.match((await judge({ 'b.ts': wrong })).told, /^not_yet\nb.ts:1:14 - error TS2322[^\n]*$/);
  t.match((await judge({ 'b.ts': 'export const = ;' })).told, /^not_yet\nb.ts/, 'a syntax error hides the rest');
});

t.test('a step that fails hides no later step', withBubblewrap, async (t) => {
  const scripts = { prelint: GREP.command, lint: 'test -f src/b.js && ! grep -rn TODO src' };
  const base = { ...OLD, 'src/t.js': '// TODO: old\n', 'package.json': JSON.stringify({ scripts }, null, 2) };
  const judge = await judgeOn(t, base, { command: 'npm run lint' });
  t.equal((await judge({ 'src/b.js': '// TODO: new\n' })).told, 'not_yet\nsrc/b.js:1:// TODO: new');
  t.match((await judge({ 'src/b.js': null })).told, /^not_yet\nThis step failed: test -f/, 'a silent one');
  t.equal((await judge({ 'src/a.js': 'let a;\n' })).told, 'witnessed', "the later step's problem is old");

  const Makefile = `lint:\n\t@${GREP.command}\n\t@! grep -rn TODO src\n`;
  const make = await judgeOn(t, { ...OLD, Makefile }, { command: 'make lint' });
  t.match((await make({ 'src/b.js': '// TODO\n' })).told, /^not_yet\nsrc\/b.js:1:\/\/ TODO/);
  t.equal((await make({ 'src/b.js': '// Fine.\n' })).told, 'witnessed');
});

t.test('a checker that stops at its first problem', withBubblewrap, async (t) => {
  const judge = await judgeOn(t, OLD, {
    command: 'grep -rl "var " src | sort | awk \'{ print $0 ": no var"; exit 1 }\'',
  });
  t.equal((await judge({ 'src/b.js': 'var b;\n' })).told, 'not_yet\nsrc/b.js: no var');
  t.match(await judge({ 'src/b.js': 'let c;\n' }), { outcome: 'witnessed', detail: /a later one may be hidden/ });
});

t.test('what cannot be compared is a doubt, and a crash is worse', withBubblewrap, async (t) => {
  const work = { 'src/b.js': 'var b;\n' };
  for (const [command, detail] of [
    ['! grep -rq "var " src', /names no file/],
    ['git diff-files src/a.js', /not a git repository/],
    ['echo "src/a.js: bad\n... and 3 more"; exit 1', /not print all/],
  ]) {
    const judge = await judgeOn(t, OLD, { command });
    t.match(await judge(work), { told: /^not_yet\nCHECK_NOT_COMPARED$/, doubts: [{ detail }] }, command);
  }
  const crashing = await judgeOn(t, OLD, { command: `grep -q var src/b.js && exit 1 || ${GREP.command}` });
  t.match(await crashing(work), { outcome: 'not_yet', doubts: [{ detail: /may have stopped early/ }] });
  const counting = await judgeOn(t, OLD, { command: '! grep -r "var " src | grep -c .', count: '^(\\d+)$' });
  t.match(await counting(work), { outcome: 'not_yet', detail: /rose from 1 to 2/ });
  t.match(await counting({ 'src/b.js': '' }), { outcome: 'witnessed' });
});
