import t from 'tap';
import { assertVerdict, claim, withBubblewrap } from '../../support/claims.js';
import { byRecipe, PROJECTS, under } from '../../support/runners.js';

const JOINS = ['joins', 'a b c', 'a-b-c'];

/** `judge` claims on the project of that runner, with the configuration that init would write. */
function quirk(name, title, check) {
  const project = PROJECTS[name];
  t.test(`${name}: ${title}`, { ...withBubblewrap, ...project.needs }, (t) => {
    async function judge({ base: more, tests, ...rest }) {
      const base = { ...project.files, ...more };
      return claim(t, { ...rest, base, tests: { ...(await byRecipe(base, project.tests)), ...tests } });
    }
    return check(t, judge, project);
  });
}

quirk(
  'maven',
  'an ignored failure hides no other module',
  async (t, judge, { files, source, buggy, fixed, testFile }) => {
    const slugs = '<groupId>slugs</groupId><version>1</version>';
    const pom = (name, more = '') => `<project><modelVersion>4.0.0</modelVersion><artifactId>${name}</artifactId>
    <parent>${slugs}<artifactId>slugs</artifactId></parent><dependencies>${more}</dependencies></project>`;
    const modules = '<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>';
    const base = {
      'pom.xml': files['pom.xml'].replace('<properties>', `${modules}$&`),
      'core/pom.xml': pom('core'),
      'core/src/test/java/CoreTest.java':
        'public class CoreTest { @org.junit.Test public void known() { org.junit.Assert.fail(); } @org.junit.Test public void sound() {} }',
      'app/pom.xml': pom('app', `<dependency>${slugs}<artifactId>core</artifactId></dependency>`),
      ...under('app', { ...source(buggy), ...testFile('slug', JOINS) }),
    };
    const recipe = await byRecipe(base);
    // With no setup, Maven takes its plug-ins from Debian's folder as it goes.
    const atHead = (call, more = '') => {
      const tests = { ignore: ['known'], setup: undefined, command: recipe.command.replace('--offline', '') + more };
      return judge({ base, work: under('app', source(call)), noBase: true, tests });
    };
    const exits =
      'substring(halt()); }\n static int halt() { System.exit(0); return 0; }\n String f() { return "".replace';

    assertVerdict(t, await atHead(fixed), 'witnessed');
    for (const [subject, call, more] of [
      ['SlugsTest > joins', `trim().${buggy}`],
      ['The module app', 'noSuchMethod'],
      ['The run was cut short', exits],
      ['The module app', fixed, ' -Dmaven.test.failure.ignore=false > log'],
    ]) {
      t.match(await atHead(call, more), { outcome: 'not_yet', findings: { length: 1, 0: { subject } } }, subject);
    }
  },
);

quirk('go', 'a test may leave a line unfinished', async (t, judge, { source, fixed }) => {
  const bodies = {
    Passes: 'fmt.Print("hi")',
    Long: 'fmt.Printf("%01020d", 1)',
    Parallel: 'fmt.Print("hi"); t.Parallel(); fmt.Print("ho")',
    Table: 'for _, name := range []string{"a", "b"} { t.Run(name, func(*testing.T) { fmt.Print("hi") }) }',
    Fails: 'fmt.Print("hi--- PASS: TestFails (0.00s)\\nho"); t.Fail()',
  };
  const tests = Object.entries(bodies).map(([name, body]) => `func Test${name}(t *testing.T) { ${body} }\n`);
  const base = { ...source(fixed), 'a_test.go': `package slugs\nimport ("fmt"; "testing")\n${tests.join('')}` };
  const evidence = await judge({ base, noBase: true });
  t.same(
    evidence.findings.map(({ subject }) => subject),
    ['example.com/slugs > TestFails'],
  );
  t.equal(evidence.tests.passing.length, 6);
});

quirk('cargo', "a test's child process may print what it likes", async (t, judge, { source, fixed }) => {
  const said = String.raw`   Running migrations\n     Running \x60target/debug/x\x60\nrunning 3 tests\nerror: test failed once\n`;
  const prints = `#[test]\nfn prints() { std::process::Command::new("echo").arg("${said}").status().unwrap(); }\n`;
  const evidence = await judge({ base: { ...source(fixed), 'tests/a.rs': prints }, noBase: true });
  assertVerdict(t, evidence, 'witnessed');
  t.match(evidence.detail, '2 tests passed');
});

quirk('bun', 'a coverage gate in bunfig.toml is left to a check', async (t, judge, { source, fixed, testFile }) => {
  const base = {
    ...source(`${fixed}exports.untested = () => {\n  return 1;\n};\n`),
    ...testFile('slug', JOINS),
    'test/ready.test.js': "it('is preloaded', () => expect(globalThis.ready).toBe(true));",
    'ready.js': 'globalThis.ready = true;',
    'bunfig.toml': '[test]\npreload = ["./ready.js"]\ncoverage = true\ncoverageThreshold = 1.0\n',
  };
  const gated = { command: 'bun test --reporter=junit --reporter-outfile=junit.xml' };
  assertVerdict(t, await judge({ base, noBase: true, tests: gated }), 'not_yet EXIT_CODE');
  assertVerdict(t, await judge({ base, noBase: true }), 'witnessed');
});

quirk('bun', 'nested suites, and a file that does not load', async (t, judge) => {
  const nested = (name) =>
    `describe('a & b', () => describe('inner', () => it('${name}', () => expect(1).toBe(2))));\n`;
  const base = { 'a.test.js': nested('known') + nested('wrong'), 'b.test.js': "require('./missing.js');" };
  const { findings } = await judge({ base, noBase: true, tests: { ignore: ['a & b > inner > known'] } });
  t.match(
    findings.toSorted((a, b) => a.subject.localeCompare(b.subject)),
    { length: 2, 0: { subject: /^a & b > inner > wrong$/ }, 1: { subject: 'b.test.js', detail: /Cannot find module/ } },
  );
});
