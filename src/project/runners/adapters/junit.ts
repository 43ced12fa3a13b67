import type { TestCase } from '../cases.js';
import { caseOf, foldRetries, type JunitCase, suiteFailures } from '../reports/junit-report.js';
import type { Runner } from '../runner.js';

// What Surefire and Gradle report in place of a class whose set-up failed.
const CLASS_FAILURE = /^(initializationError|classMethod|executionError|)$/;
const JVM_CLASS = /^(\w+\.)*[A-Z][\w$]*$/;

/** Any other runner that writes JUnit XML, such as Surefire, Gradle or ctest. */
export const plainJunit: Runner = {
  name: 'junit',
  junit: {
    recognises: () => true,
    read: ({ roots, cases }) => [...foldRetries(cases.map(readCase)), ...suiteFailures(roots)],
  },
};

function readCase(listed: JunitCase): TestCase {
  const { name, classname, suites } = listed;
  const one = caseOf(listed);
  if (!JVM_CLASS.test(classname)) return one;
  const file = classname.replace(/\$.*/, '').replaceAll('.', '/');
  const isOfClass = CLASS_FAILURE.test(name) || (name === classname && name === suites[0]);
  return {
    ...one,
    ...(isOfClass &&
      one.status === 'failed' && { id: name === classname ? name : `${classname} ${name}`.trim(), kind: 'incident' }),
    possiblePaths: ['java', 'kt', 'groovy', 'scala'].map((ending) => `${file}.${ending}`),
  };
}
