// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the configuration's placeholders.
import t from 'tap';
import { fillFromEnvironment } from '#src/config/environment.js';
import { parseYaml } from '#src/config/yaml.js';

t.test('a YAML error has a line and a hint, and none of the text', async (t) => {
  const values = [...'*&!%@`|>'].map((mark) => `${mark}hunter2`);
  for (const value of [...values, '*.hunter2.js', '**/hunter2/*', '!hunter2!', '!hunter2!x', '*']) {
    for (const text of [`a: 1\nsecret: ${value}\nb: 2`, `paths:\n  - ${value}\n`]) {
      const { message } = t.throws(() => parseYaml(text), /^line 2, column \d+ .*needs quotes/, text);
      t.notMatch(message, /hunter2/);
    }
  }
  t.same(parseYaml('a: &shared { b: 1 }\nc: { <<: *shared }\nd: !!str 1'), { a: { b: 1 }, c: { b: 1 }, d: '1' });
});

const environment = { SET: 'set\n', EMPTY: '', TMPDIR: '/var/tmp' };
const fill = (document) => fillFromEnvironment(document, environment).filled;

t.test('a variable may have a default', async (t) => {
  for (const [text, expected] of [
    ['${SET:-x}', 'set'],
    ['${UNSET:-sqlite:a b}', 'sqlite:a b'],
    ['${EMPTY:-x} ${EMPTY-x}.', 'x .'],
    ['${UNSET:-}', ''],
    ['${UNSET:-${SET}/a}', 'set/a'],
    ['${SET:?is needed}', 'set'],
    ['$${SET:-x}', '${SET:-x}'],
  ]) {
    t.equal(fill({ store: text }).store, expected, text);
  }
  t.equal(fill({ listen: { port: '${UNSET:-9000}' } }).listen.port, 9000);
  t.throws(
    () => fill({ store: '${UNSET:?hunter2}' }),
    /^store uses the environment variable UNSET, which is not set(?!.*hunter2)/,
  );
  t.throws(() => fill({ store: '${SET:hunter2}' }), /form that is not known. Write \$\{SET\} or \$\{SET:-default\}/);
});

t.test("a shell's command keeps what only the shell can fill", async (t) => {
  const command = '${LOOPGATE_SUBJECT:-all} ${TMPDIR:-/tmp} ${file%.js} ${JOBS:-2}';
  const { witnesses } = fill({
    witnesses: { a: { type: 'command', command: `\${SET:-x} ${command}` }, b: { type: 'dos', command: '${DOS:-dos}' } },
  });
  t.same([witnesses.a.command, witnesses.b.command], [`set ${command}`, 'dos']);
});
