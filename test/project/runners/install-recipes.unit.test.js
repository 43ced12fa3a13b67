import fc from 'fast-check';
import { stringify as toml } from 'smol-toml';
import t from 'tap';
import { packageManagerOf } from '#src/project/runners/recipes/package-manager.js';
import { pythonSetup } from '#src/project/runners/recipes/python.js';
import { Project } from '#src/project/trees/project.js';
import { holds } from '../../support/property.js';

const machine = { hasProgram: async () => true, hasPytest: async () => false };
const projectOf = (files) => new Project(Object.keys(files), async (path) => files[path]);
const setupOf = (files) => pythonSetup(projectOf(files), machine);

t.test('a list of requirements is installed apart only where it has hashes', async (t) => {
  const HASHED = 'a==1 --hash=sha256:00';
  const rows = [
    [HASHED, true],
    ['--require-hashes\na==1', true],
    ['-c pins/a.txt\na', true],
    ['# the pins\r\n  -r"./pins/a.txt" # all\r\n', true],
    ['# -r pins/a.txt\na==1 # --hash=sha256:00', false],
    ['-r requirements.txt\n-r ../outside.txt\n-r missing.txt', false],
  ];
  for (const [text, isApart] of rows) {
    const { setup } = await setupOf({ 'requirements.txt': text, 'pins/a.txt': HASHED });
    t.equal(setup.includes('pip install -r requirements.txt &&'), isApart, JSON.stringify(text));
  }
});

t.test("the files that a list includes are among the setup's inputs", async (t) => {
  const files = { 'requirements.txt': '-r pins/a.txt', 'pins/a.txt': '-c b.txt', 'pins/b.txt': '-r a.txt' };
  t.strictSame((await setupOf(files)).setup_inputs, ['*requirements*', 'pins/a.txt', 'pins/b.txt']);
});

t.test('uv is given the test group, and never two sides of a conflict', (t) => {
  const groups = ['dev', 'lint', 'test'];
  const sides = [...groups.map((group) => ({ group })), { extra: 'cpu' }, { extra: 'test' }];
  const conflicts = fc.array(fc.shuffledSubarray(sides, { minLength: 2 }), { maxLength: 3 });
  const defaults = fc.oneof(fc.constantFrom(undefined, 'all'), fc.subarray(groups));
  return holds(t, [conflicts, defaults], async (conflicts, defaults) => {
    const manifest = {
      project: { 'optional-dependencies': { cpu: [], test: [] } },
      'dependency-groups': { dev: [], lint: [], test: [] },
      tool: { uv: { conflicts, 'default-groups': defaults } },
    };
    const { setup } = await setupOf({ 'pyproject.toml': toml(manifest) });
    const byDefault = defaults === 'all' ? groups : (defaults ?? ['dev']);
    const isOn = ({ group, extra }) =>
      setup.includes(group ? `--group ${group}` : `--extra ${extra}`) ||
      (byDefault.includes(group) && !setup.includes(`--no-group ${group}`));
    return isOn({ group: 'test' }) && conflicts.every((rivals) => rivals.filter(isOn).length <= 1);
  });
});

t.test("Yarn Berry's install is immutable only with a lock file of its own", async (t) => {
  const berry = { 'package.json': '{ "packageManager": "yarn@4.5.0" }' };
  const rows = [
    [berry, 'corepack yarn install --no-immutable'],
    [{ ...berry, 'yarn.lock': '# yarn lockfile v1\n' }, 'corepack yarn install --no-immutable'],
    [{ ...berry, 'yarn.lock': '__metadata:\n' }, 'corepack yarn install --immutable'],
  ];
  for (const [files, setup] of rows)
    t.equal((await packageManagerOf(projectOf(files), [], machine)).setup.setup, setup);
});
