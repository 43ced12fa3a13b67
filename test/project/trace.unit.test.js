// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a shell's variables.
import { execFileSync, spawnSync } from 'node:child_process';
import fc from 'fast-check';
import t from 'tap';
import { inputMatcher, setupInputs } from '#src/lab/setup/inputs.js';
import { notFollowed, trace } from '#src/project/commands/trace.js';
import { Project } from '#src/project/trees/project.js';
import { shellLine } from '#src/support/shell.js';
import { layoutOf, read } from '../support/layout.js';
import { needs } from '../support/needs.js';
import { holds } from '../support/property.js';
import { WAYS } from '../support/ways-to-a-script.js';

const projectOf = (files) => Project.of(layoutOf(files), read);
const linesOf = async (command, files) =>
  (await trace(command, projectOf(files))).map(({ folder, runs }) => `${folder}: ${runs.join(' ')}`);

t.test('a script is followed however it is reached', async (t) => {
  for (const [command, files] of WAYS) {
    const project = projectOf({ 'ci/run.sh': 'mocha', ...files });
    const found = (await trace(command, project)).find(({ runs }) => runs[0] === 'mocha');
    t.same([found?.source.file, await notFollowed(command, project)], ['ci/run.sh', undefined], command);
  }
});

t.test('a step knows its words, variables and folder, and how it was reached', async (t) => {
  const steps = await trace(
    'npm test -- -b',
    projectOf({
      'package.json': { scripts: { pretest: 'xo', test: 'sh ci/run.sh', posttest: 'tsd' } },
      'ci/run.sh': 'cd "$(dirname "$0")/../web"\nTZ=UTC env A="1 2" npx mocha >log "$@" "$PWD/t" $LATER | tee x',
      'web/t/a.js': '',
    }),
  );
  t.same(
    steps.map(({ runs }) => runs[0]),
    ['npm', 'xo', 'sh', 'dirname', 'cd', 'mocha', 'tee', 'tsd'],
  );
  t.has(steps[5], {
    runs: ['mocha', '-b', 't', '$LATER'],
    variables: { TZ: 'UTC', A: '1 2' },
    folder: 'web',
    end: '|',
    source: { file: 'ci/run.sh' },
    caller: { script: 'ci/run.sh', source: { file: 'package.json', task: 'test' }, caller: { text: 'npm test -- -b' } },
  });
});

t.test('a Makefile is read as make reads it', needs('make', !spawnSync('make', ['-v']).error), async (t) => {
  const Makefile = [
    ...['A = a', 'B := $(A)', 'A = late', 'C ?= c', 'C += d', 'define both', 'echo $(1) $(2)', 'endef', '.PHONY: all'],
    ...['all: one x-two # why', '\t@echo $(A) $(B) ${C} $(NONE) \\', '\t  $@ $<', '', '# note', '\t-$(call both,p,q)'],
    ...['%: common-% ;', 'common-lint:', '\techo lint'],
    ...['one: ; echo first', 'one: V = 1', 'x-%: one', '\techo $*', 'other:', '\techo never'],
  ].join('\n');
  const cwd = t.testdir({ Makefile });
  for (const args of [[], ['C=given', 'all'], ['-j', '1', 'x-y'], ['lint']]) {
    const real = execFileSync('make', ['-n', '--no-print-directory', ...args], { cwd, encoding: 'utf8' });
    const lines = real.replaceAll('\\\n', '').trim().split('\n');
    t.same(
      (await linesOf(shellLine(['make', ...args]), { Makefile })).slice(1),
      lines.map((line) => `.: ${line.replace(/\s+/g, ' ')}`),
    );
  }
});

t.test('what cannot be followed is named', async (t) => {
  for (const [command, why, files] of [
    ['sh "ci/$SUITE.sh"', 'computed'],
    ['sh "$FOLDER/run.sh"', 'computed', { 'ci/run.sh': '' }],
    ['$(cat runner) test', 'computed'],
    ['eval "$(./ci/env)"', 'computed'],
    ['npm run "test:$KIND"', 'computed'],
    ['node "$RUNNER"', 'computed'],
    ['cat ci/run.sh | sh', 'from its input'],
    ['bash ci/gone.sh', 'not in the repository'],
    ['make check', 'not in the repository'],
    ['make check', 'target was not found', { Makefile: 'all:\n' }],
    ['make', 'prerequisite is computed', { Makefile: 'all: $(foreach a,b,go-$(a))' }],
    ['make', 'computes some of its rules', { Makefile: '$(eval $(RULES))\nall: go' }],
    ['tox -e lint', 'not read'],
    ['npm run check', 'script was not found', { 'package.json': {} }],
    ['sh a.sh', 'could not be parsed', { 'a.sh': 'if then "' }],
    ['sh a.sh', 'too many steps', { 'a.sh': `${'for a in 1 2 3 4 5 6; do '.repeat(20)}:${'; done'.repeat(20)}` }],
    ['make', 'computed', { Makefile: 'A = $(A) $(A) $(A)\nall:\n\t$(A)' }],
  ]) {
    t.match(await notFollowed(command, projectOf(files)), why, command);
  }
  t.equal(
    await notFollowed('sh a.sh', projectOf({ 'a.sh': '$A\n$A\n$B\n$C\n$D' })),
    `Could not follow ${['A', 'B', 'C'].map((name) => `"$${name}" in "a.sh" (its program or script is computed)`).join(', ')} and 1 more, so a script that runs there may be unguarded.`,
  );
});

t.test('ordinary commands are not remarked on', async (t) => {
  for (const command of [
    '. .venv/bin/activate && "${PYTHON:-python3}" -m pytest $ARGS',
    '"$HOME/.cargo/bin/cargo" test; $(go env GOPATH)/bin/gotestsum',
    'npm ci && npm run lint --if-present && ./node_modules/.bin/jest && node dist/test.js',
    'cp -R . "$TMPDIR/copy" && cd "$TMPDIR/copy" && ./mvnw test && ./target/smoke',
    'if (( ${#found[@]} > 0 )); then exit $((n + 1)); fi',
    'again() { again; }; again; bash --version; command -v bash; [ -f .env ] && . ./.env',
  ]) {
    t.equal(await notFollowed(command, projectOf({ mvnw: '#!/bin/sh\nexec "$JAVACMD"' })), undefined, command);
  }
});

t.test('a shared setup is given what its steps name', async (t) => {
  const files = {
    'package.json': { scripts: { postinstall: 'node tools/patch.js', test: 'node test.js' } },
    Makefile: 'deps:\n\tbash -e ci/deps.sh',
    'ci/deps.sh': 'npm install\ncd py && pip install -r needs.txt',
    'py/needs.txt': '',
    'tools/patch.js': '',
  };
  const layout = layoutOf({ ...files, 'test.js': '', 'ci/run.sh': '' });
  t.same(
    [...(await setupInputs(layout, 'make deps', inputMatcher(['package.json']), read)).keys()],
    Object.keys(files),
  );
});

t.test('words that are typed for a shell are read back as one step', async (t) => {
  const word = fc.stringMatching(/^[a-z '"&|;()#$*<>\n\\]{1,12}$/);
  await holds(t, [fc.array(word, { maxLength: 5 })], async (words) => {
    const steps = await trace(`${shellLine(['run', ...words])} && next`, projectOf());
    return steps.length === 2 && JSON.stringify(steps[0].words) === JSON.stringify(['run', ...words]);
  });
});

t.test('any text can be traced', async (t) => {
  const pieces = [
    ...'\n\t "\'`$(){}<>|&;=:%*\\',
    '$(',
    '${',
    'a',
    'sh a',
    'make ',
    'just ',
    'npm test',
    'for a in ',
    'do ',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));
  await holds(t, [text, text], async (a, b) => {
    const project = projectOf({ a, Makefile: `a:${a}\n\t${b}`, justfile: b, 'package.json': { scripts: { test: b } } });
    return (await trace('sh a; make; just; npm test', project)).length >= 4;
  });
});
