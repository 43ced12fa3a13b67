import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findRecipes } from '#src/project/runners/recipes/index.js';
import { Project } from '#src/project/trees/project.js';
import { needs } from './needs.js';
import { buggy, fixed } from './slug.js';

const modules = realpathSync(fileURLToPath(new URL('../../node_modules', import.meta.url)));
// Asked for other plug-ins than it was last built with, tap would rebuild itself, and its folder is read-only.
const built = readFileSync(`${modules}/@tapjs/test/test-built/dist/esm/index.js`, 'utf8');
const unbuilt = ['@tapjs/typescript', '@tapjs/mock'].filter((name) => !built.includes(name));
const python = ['python3', '/usr/bin/python3'].findLast(
  (name) => spawnSync(name, ['-c', 'import pytest']).status === 0,
);

/** A command as a person would write it. In place of `npm ci`, its setup links this project's own packages. */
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

const has = (program, ...args) => needs(program, spawnSync(program, args).status === 0);
const scripted = (runner, test) => ({
  ...runner,
  files: { ...runner.files, 'package.json': JSON.stringify({ scripts: { test } }) },
});
const DEBIAN_REPOSITORY = '/usr/share/maven-repo';
const plugins = ['resources', 'compiler', 'surefire'].map(
  (name) => `${DEBIAN_REPOSITORY}/org/apache/maven/plugins/maven-${name}-plugin`,
);
const hasPlugins = plugins.every(existsSync);

/** Debian's own repository stands in for Maven Central. */
function pom() {
  const central = `<id>central</id><url>file://${DEBIAN_REPOSITORY}</url><releases><checksumPolicy>ignore</checksumPolicy></releases>`;
  const versioned = plugins.map(
    (folder) =>
      `<plugin><artifactId>${basename(folder)}</artifactId><version>${readdirSync(folder)[0]}</version></plugin>`,
  );
  return `<project><modelVersion>4.0.0</modelVersion><groupId>slugs</groupId><artifactId>slugs</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <repositories><repository>${central}</repository></repositories>
  <pluginRepositories><pluginRepository>${central}</pluginRepository></pluginRepositories>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
  <build><plugins>${versioned.join('')}</plugins></build></project>`;
}

/** The same project as `init` would find it. Any `tests` here only stand in for the recipe's setup. */
export const PROJECTS = {
  'node:test': scripted(RUNNERS['node:test'], 'node --test'),
  tap: scripted(RUNNERS.tap, 'tap'),
  vitest: scripted(RUNNERS.vitest, 'vitest'),
  jest: scripted(RUNNERS.jest, 'node --experimental-vm-modules node_modules/jest/bin/jest.js'),
  mocha: scripted(RUNNERS.mocha, 'mocha -R dot'),
  ava: scripted(
    javascript(
      '',
      "const test = require('ava');",
      (name, input, output) => `test('${name}', (t) => t.is(lib.slug('${input}'), '${output}'));`,
    ),
    'ava',
  ),
  bun: {
    ...scripted(javascript('', "const { expect, it } = require('bun:test');", expecting), 'bun test'),
    needs: has('bun', '--version'),
  },
  go: {
    needs: has('go', 'version'),
    files: { 'go.mod': 'module example.com/slugs\n\ngo 1.19\n' },
    source: (count) => ({
      'slug.go': `package slugs\n\nimport "strings"\n\nfunc Slug(title string) string {\n\treturn strings.Replace(strings.ToLower(title), " ", "-", ${count})\n}\n`,
    }),
    buggy: 1,
    fixed: -1,
    testFile: (name, ...rows) => ({
      [`${name}_test.go`]: `package slugs\n\nimport "testing"\n${rows
        .map(
          ([name, input, output]) =>
            `\nfunc Test_${name}(t *testing.T) {\n\tif Slug("${input}") != "${output}" {\n\t\tt.Fail()\n\t}\n}\n`,
        )
        .join('')}`,
    }),
  },
  cargo: {
    needs: has('cargo', '-V'),
    files: { 'Cargo.toml': '[package]\nname = "slugs"\nversion = "0.1.0"\nedition = "2021"\n' },
    source: (call) => ({
      'src/lib.rs': `/// \`\`\`\n/// assert_eq!(slugs::slug("A"), "a");\n/// \`\`\`\npub fn slug(title: &str) -> String {\n    title.to_lowercase().${call}\n}\n`,
    }),
    buggy: `replacen(' ', "-", 1)`,
    fixed: `replace(' ', "-")`,
    testFile: (name, ...rows) => ({
      [`tests/${name}.rs`]: rows
        .map(
          ([name, input, output]) =>
            `#[test]\nfn ${name}() {\n    assert_eq!(slugs::slug("${input}"), "${output}");\n}\n`,
        )
        .join(''),
    }),
  },
  maven: {
    needs: needs("Maven with Debian's plug-ins", hasPlugins && spawnSync('which', ['mvn']).status === 0),
    files: { 'pom.xml': hasPlugins ? pom() : '' },
    source: (method) => ({
      'src/main/java/Slugs.java': `class Slugs {\n  static String slug(String title) {\n    return title.toLowerCase().${method}(" ", "-");\n  }\n}\n`,
    }),
    buggy: 'replaceFirst',
    fixed: 'replaceAll',
    testFile: (_, ...rows) => ({
      'src/test/java/SlugsTest.java': `public class SlugsTest {\n${rows
        .map(
          ([name, input, output]) =>
            `  @org.junit.Test public void ${name}() { org.junit.Assert.assertEquals("${output}", Slugs.slug("${input}")); }\n`,
        )
        .join('')}}\n`,
    }),
  },
};

const machine = { hasProgram: async () => true, hasPytest: async () => true };

/** The configuration that `init` would write for these files. */
export async function byRecipe(files, standIn) {
  const [{ tests }] = await findRecipes(new Project(Object.keys(files), async (path) => files[path]), machine);
  return { ...tests, ...standIn, command: tests.command, junit: tests.junit, timeout_seconds: 600 };
}

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
