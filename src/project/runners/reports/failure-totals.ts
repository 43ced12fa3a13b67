import type { TestCase } from '../cases.js';
import { hasFailedStatus, nameOf } from './junit-report.js';
import { incident } from './report.js';
import type { Element } from './xml.js';

const FAILURE = /^(failure|error)$/;
// Some versions of Surefire count these in their totals.
const EARLIER_TRY = /^(flaky|rerun)(Failure|Error)$/;

/** How many failures a suite says that it holds. */
export type FailureTotal = (attributes: Element['attributes']) => number;

const failuresAndErrors: FailureTotal = ({ failures, errors }) => (Number(failures) || 0) + (Number(errors) || 0);

/** The failures of a report that are no case's: a suite's own, and those that only its totals count. */
export function suiteFailures(roots: readonly Element[], totalOf = failuresAndErrors): TestCase[] {
  const incidents: TestCase[] = [];

  function countIn(element: Element): number {
    const { tag, attributes, children } = element;
    const marks = children.filter((child) => FAILURE.test(child.tag));
    if (tag === 'testcase') {
      const tries = children.filter((child) => EARLIER_TRY.test(child.tag)).length;
      return Math.max(marks.length, Number(hasFailedStatus(element))) + tries;
    }
    if (tag !== 'testsuite' && tag !== 'testsuites') return 0;
    const name = nameOf(element);
    const title = name ? `The suite ${name}` : 'The suite';
    const [mark] = marks;
    if (mark) incidents.push(incident(title, mark.attributes.message || mark.text, attributes.file));
    const shown = children.reduce((sum, child) => sum + countIn(child), marks.length);
    const total = Math.max(totalOf(attributes), Number(hasFailedStatus(element)));
    if (total > shown) {
      incidents.push(
        incident(title, `The report counts ${total} as failed here, and names ${shown}.`, attributes.file),
      );
    }
    return Math.max(total, shown);
  }

  for (const root of roots) countIn(root);
  return incidents;
}
