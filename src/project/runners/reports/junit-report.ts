import { clip } from '../../../support/text.js';
import type { TestCase } from '../cases.js';
import { incident, MAX_MESSAGE, MAX_NAME } from './report.js';
import { childOf, type Element } from './xml.js';

export interface JunitReport {
  xml: string;
  roots: Element[];
  cases: JunitCase[];
}

/** A `<testcase>` as it stands. */
export interface JunitCase {
  element: Element;
  name: string;
  classname: string;
  /** The names of the suites around it, the outermost first. */
  suites: string[];
  /** The child that says that it did not pass. A failure outranks a skip. */
  mark?: Element;
}

/** Where a runner puts a test. */
export interface Place {
  /** What goes before its name in its id. */
  within: string[];
  titles: string[];
  origin: string;
}

const SAYS_NOTHING = /^(fail(ed|ure)?|error)?\.?$/i;
const PRINTED_END = 380;

export function junitCasesIn(element: Element, suites: string[] = []): JunitCase[] {
  if (element.tag === 'testcase') {
    const classname = clip((element.attributes.classname ?? '').trim(), MAX_NAME);
    const mark = childOf(element, 'failure', 'error') ?? childOf(element, 'skipped');
    return [{ element, name: nameOf(element), classname, suites, mark }];
  }
  const inner = element.tag === 'testsuite' ? [...suites, nameOf(element)] : suites;
  return element.children.flatMap((child) => junitCasesIn(child, inner));
}

export function nameOf({ attributes }: Element): string {
  return clip((attributes.name ?? '').trim(), MAX_NAME);
}

export function hasFailedStatus({ attributes }: Element): boolean {
  return /^(fail(ed|ure)?|error(ed)?|timed?_?out|broken)$/i.test(attributes.status ?? '');
}

export function usualPlace({ element, name, classname, suites }: JunitCase): Place {
  const { file } = element.attributes;
  if (classname === name) return { within: [], titles: [], origin: file ?? suites[0] ?? '' };
  const within = classname ? [classname] : [];
  return { within, titles: within, origin: file ?? '' };
}

/** What any JUnit report says of a case. An adapter corrects that where its runner means something else. */
export function caseOf(listed: JunitCase, { within, titles, origin } = usualPlace(listed)): TestCase {
  const { name, mark } = listed;
  if (!name && !mark) return incident('The run was cut short', 'The runner began a test and never named it.');
  const status = statusOf(listed);
  return {
    id: [...within, name].join(' > '),
    name,
    titles: [name, ...titles],
    origin,
    place: listed.element.attributes.file,
    status,
    kind: 'test',
    message: status === 'passed' ? '' : clip(messageOf(listed), MAX_MESSAGE),
  };
}

function statusOf({ element, mark }: JunitCase): TestCase['status'] {
  if ((mark && mark.tag !== 'skipped') || hasFailedStatus(element)) return 'failed';
  return mark || /^(skip(ped)?|disabled|notrun|pending|todo)$/i.test(element.attributes.status ?? '')
    ? 'skipped'
    : 'passed';
}

function messageOf({ element, mark }: JunitCase): string {
  const { message: headline = '' } = mark?.attributes ?? {};
  if (mark?.tag === 'skipped') return mark.text || headline;
  if (!SAYS_NOTHING.test(headline)) return headline;
  // As ctest has it, whose cause is at the end of what the test printed.
  const printed = ['system-out', 'system-err'].map((tag) => childOf(element, tag)?.text ?? '').join('\n');
  return mark?.text || printed.trim().slice(-PRINTED_END) || headline;
}
