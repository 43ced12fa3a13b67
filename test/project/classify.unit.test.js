import t from 'tap';
import { bookkeepingMatcher } from '#src/project/roles/bookkeeping.js';
import { isInstalled, roleOf } from '#src/project/roles/classify.js';
import { isTestPath } from '#src/project/roles/test-paths.js';

const paths = (text) => text.trim().split(/\s+/);

const SOURCE = paths(`src/cart.js src/latest.js src/contest/rules.py src/testing.ts src/test-paths.ts src/spec.ts
  src/main/java/ABTest.java spec/openapi.yaml api.spec.yaml app/fixtures/countries.json src/fixtures.js src/todo/list.js
  src/tasks/run.py src/progress.ts src/notes/index.js src/plan.js src/docs/handler.ts src/history.js bin/news
  requirements.txt CMakeLists.txt robots.txt stopwords.txt license.go lib/libz.so.1 prompts/system.md locales/progress.json`);

t.test('ordinary source is taken for nothing else', async (t) => {
  t.strictSame(SOURCE.filter(isTestPath), []);
  t.strictSame(SOURCE.filter(bookkeepingMatcher()), []);
  t.strictSame(
    SOURCE.filter((path) => roleOf(path) !== 'source'),
    [],
  );
});

t.test('the usual test files, fixtures and snapshots', async (t) => {
  const tests = paths(`test/a.js pkg/tests/data/deep/a.json src/a.test.ts src/a.spec.jsx src/__tests__/a.js test.js
    src/__snapshots__/a.snap a_test.go pkg/testdata/a.txt test_a.py app/tests.py spec/models/a_spec.rb spec/spec_helper.rb
    src/test/java/ATest.java App.Tests/A.cs Tests/AppTests/A.swift t/a.t fixtures/a.json snapshots/a.txt golden/a.txt features/cart.feature`);
  t.strictSame(
    tests.filter((path) => !isTestPath(path)),
    [],
  );
});

t.test('documents', async (t) => {
  const docs = paths(`README README.txt pkg/readme.md CHANGELOG LICENSE-MIT LICENSE.APACHE2 guide.rst docs/conf.py
    pkg/docs/a.png notes.txt SUMMARY.txt FIX_SUMMARY.txt CLAUDE.md test/README.md man/git.1 prompts/README.md`);
  t.strictSame(
    docs.filter((path) => roleOf(path) !== 'docs'),
    [],
  );
});

t.test('the files that loops keep, and those that the operator adds', async (t) => {
  const kept = paths(`prd.json scripts/ralph/prd.json progress.txt notes.md TODO.md @fix_plan.md IMPLEMENTATION_PLAN.md
    .ralph/state.json .beads/issues.jsonl .taskmaster/tasks/tasks.json feature_list.json loopgate.yaml tasks.yaml`);
  const isBookkeeping = bookkeepingMatcher(['tasks.yaml']);
  t.strictSame(
    kept.filter((path) => !isBookkeeping(path)),
    [],
  );
});

t.test('a folder named venv is installed packages only where it is laid out as an environment', async (t) => {
  const installed = paths(`venv venv/bin/python venv/src/dep/setup.py api/venv api/venv/pyvenv.cfg api/venv/bin/activate
    api/venv/lib64 api/venv/lib/python3.12/site.py api/venv/Scripts/python.exe api/venv/Lib/os.py api/.venv/a.py
    src/venv/node_modules/a/index.js`);
  const own = paths(`src/pdm/cli/commands/venv/__init__.py src/pdm/cli/commands/venv/backends.py src/venv/library.py
    src/venv/bin.py tests/venv/test_create.py Lib/venv/scripts/common/activate packages/venv/package.json src/venv.py
    myvenv/bin/run`);
  t.same([...installed, ...own].filter(isInstalled), installed);
});
