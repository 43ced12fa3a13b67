import { inScratchCopy } from '../recipes/recipe.js';
import type { Runner } from '../runner.js';

const TEST_CLASS = /(\/Test[^/]*|Tests?|TestCase)\.(java|kt|groovy|scala)$/;
// Surefire fetches its part for JUnit only once it has found a test class.
const ADD_TEST = `find . -name pom.xml -execdir sh -c 'test -d src/test || { mkdir -p src/test/java && echo "class FetchTest {}" > src/test/java/FetchTest.java; }' ';'`;

/** Surefire's reports are plain JUnit. */
export const maven: Runner = {
  name: 'maven',
  program: /^mvnw?$/,
  async recipe(project, machine) {
    if (!project.has('pom.xml')) return undefined;
    const program = project.has('mvnw') && !(await machine.hasProgram('mvn')) ? './mvnw' : 'mvn';
    // Java does not take its home folder from HOME.
    const mvn = `${program} -B -q -Dmaven.repo.local="$HOME/.m2/repository"`;
    const tests = {
      setup: inScratchCopy(ADD_TEST, `${mvn} test -Dmaven.test.failure.ignore`),
      setup_inputs: ['pom.xml', '.mvn/', 'mvnw'],
      command: `${mvn} --offline --fail-at-end test`,
      junit: '**/surefire-reports/TEST-*.xml',
    };
    return { runner: 'Maven', tests };
  },
  testFiles: async () => (path) => `/${path}`.includes('/src/test/') && TEST_CLASS.test(path),
};
