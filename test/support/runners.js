import { spawnSync } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { needs } from './needs.js';
import { buggy, fixed } from './slug.js';

const modules = realpathSync(fileURLToPath(new URL('../../node_modules', import.meta.url)));
// Asked for other plug-ins than it was last built with, tap would rebuild itself, and its folder is read-only.
const built = readFileSync(`${modules}/@tapjs/test/test-built/dist/esm/index.js`, 'utf8');
const unbuilt = ['@tapjs/typescript', '@tapjs/mock'].filter((name) => !built.includes(name));
const python = ['python3', '/usr/bin/python3'].findLast(
  (name) => spawnSync(name, ['-c', 'import pytest']).status === 0,
);

/** A recipe of docs/tests.md. In place of `npm ci`, its setup links this project's own packages. */
function javascript(command, header, line, files = {}) {
  return {
    tests: {
      setup: `mkdir node_modules && ln -s ${modules}/* ${modules}/.bin node_modules`,
      setup_inputs: ['package*.json'],
      command,
      junit: 'junit.xml',
      mounts: [modules],
    },
    files: { 'package.json': '{}\n', ...files },
    source: (text) => ({ 'src/slug.js': text }),
    buggy,
    fixed,
    testFile: (name, ...rows) => ({
      [`test/${name}.test.js`]: `${header}\nconst lib = require('../src/slug.js');\n${rows.map((row) => line(...row)).join('\n')}\n`,
    }),
  };
}

const ASSERT = "const assert = require('node:assert');";
const asserting = (name, input, output) => `it('${name}', () => assert.equal(lib.slug('${input}'), '${output}'));`;
const expecting = (name, input, output) => `it('${name}', () => expect(lib.slug('${input}')).toBe('${output}'));`;

/** Each runner's configuration, and how to write the same small project for it. A row is `[name, input, output]`. */
export const RUNNERS = {
  'node:test': javascript(
    'node --test --test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=junit.xml',
    `const { it } = require('node:test');\n${ASSERT}`,
    asserting,
  ),
  tap: javascript(
    'npx tap --disable-coverage --allow-empty-coverage --reporter=junit --reporter-file=junit.xml',
    "const t = require('tap');",
    (name, input, output) => `t.test('${name}', async (t) => t.equal(lib.slug('${input}'), '${output}'));`,
    { '.taprc': JSON.stringify({ plugin: unbuilt.map((name) => `!${name}`) }) },
  ),
  vitest: javascript(
    'npx vitest run --reporter=junit --outputFile=junit.xml',
    "import { expect, it } from 'vitest';",
    expecting,
  ),
  jest: javascript('npx jest --ci --reporters=default --reporters=jest-junit', '', expecting),
  mocha: javascript('npx mocha --reporter xunit --reporter-option output=junit.xml', ASSERT, asserting),
  pytest: {
    needs: needs('pytest', python),
    tests: { command: `${python} -m pytest --junitxml=junit.xml`, junit: 'junit.xml' },
    files: {},
    source: (text) => ({ 'slugs.py': text }),
    buggy: "def slug(title):\n    return title.lower().replace(' ', '-', 1)\n",
    fixed: "def slug(title):\n    return title.lower().replace(' ', '-')\n",
    testFile: (name, ...rows) => ({
      [`tests/test_${name}.py`]: `from slugs import slug\n${rows
        .map(([name, input, output]) => `\ndef test_${name}():\n    assert slug('${input}') == '${output}'\n`)
        .join('')}`,
    }),
  },
};
