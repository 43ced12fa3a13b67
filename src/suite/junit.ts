import { stripVTControlCharacters } from 'node:util';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf } from '../support/errors.js';
import { clip, oneLine } from '../support/text.js';
import type { TestCase } from './cases.js';

/** The message completes "The report …". */
export class MalformedReport extends Error {}

interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

const MAX_NAME = 1000;
const MAX_MESSAGE = 2000;

// What mocha, jest and pytest report in place of a hook that failed.
const HOOK = /^"(before|after) (all|each)" hook|^Uncaught error outside test suite|^Test execution failure: /;
const WHOLE_FILE = /^(collection (failure|skipped)|Test suite failed to run)$/;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  // For numeric references, which mocha writes.
  htmlEntities: true,
  ignorePiTags: true,
});

/** The cases of one JUnit report. `checkout` is the folder that the runner ran in, and is cut from every path. */
export function parseJunit(report: string, checkout: string): TestCase[] {
  const xml = stripVTControlCharacters(report)
    .replaceAll(`file://${checkout}/`, '')
    .replaceAll(`${checkout}/`, '')
    .trim();
  const roots = parseXml(xml);
  if (!roots.some(({ tag }) => tag === 'testsuites' || tag === 'testsuite')) {
    throw new MalformedReport('is not JUnit XML: it has no <testsuites> or <testsuite> at its top');
  }
  const isTap = roots[0]?.attributes.name === 'TAP Tests';
  const cases = roots.flatMap((root) => (isTap ? root.children.flatMap(tapFile) : casesIn(root, [])));
  return [...cases, ...unlistedFailure(xml, roots)];
}

function parseXml(xml: string): Element[] {
  if (!xml) throw new MalformedReport('is empty');
  const verdict = XMLValidator.validate(xml);
  if (verdict !== true) {
    throw new MalformedReport(`is not well-formed XML, at line ${verdict.err.line}: ${oneLine(verdict.err.msg)}`);
  }
  if (/<!DOCTYPE/i.test(xml.slice(0, xml.indexOf('<testsuite')))) throw new MalformedReport('has a DOCTYPE');
  try {
    return elementsOf(parser.parse(xml));
  } catch (error) {
    throw new MalformedReport(`cannot be parsed: ${oneLine(messageOf(error))}`);
  }
}

function elementsOf(nodes: Record<string, unknown>[]): Element[] {
  return nodes.flatMap(({ ':@': attributes = {}, ...node }) => {
    const [tag, inside] = Object.entries(node)[0] ?? [];
    if (!tag || !Array.isArray(inside)) return [];
    const text = inside.map((child) => child['#text'] ?? '').join('');
    return { tag, attributes: attributes as Element['attributes'], children: elementsOf(inside), text };
  });
}

function casesIn(element: Element, suites: string[]): TestCase[] {
  if (element.tag === 'testcase') return [caseOf(element, suites)];
  const inner = element.tag === 'testsuite' ? [...suites, nameOf(element)] : suites;
  return element.children.flatMap((child) => casesIn(child, inner));
}

function nameOf({ attributes }: Element): string {
  // Node escapes a quotation mark twice.
  return clip((attributes.name ?? '').replaceAll('&quot;', '"').trim(), MAX_NAME);
}

function caseOf(element: Element, suites: string[]): TestCase {
  const { classname = '', file } = element.attributes;
  const find = (...tags: string[]) => element.children.find(({ tag }) => tags.includes(tag));
  // A failing todo has both, and is skipped.
  const mark = find('skipped') ?? find('failure', 'error');
  const { message: headline = '' } = mark?.attributes ?? {};
  const name = nameOf(element);
  if (!name && !mark) return incident('The run was cut short', 'The runner began a test and never named it.');

  const place = placeOf(name, clip(classname.trim(), MAX_NAME), suites, file);
  // vitest gives a file that would not load as its own suite, class and name.
  const isUnloaded = name === classname && name === suites[0] && /\.[cm]?[jt]sx?$/.test(name);
  const isFile = isUnloaded || WHOLE_FILE.test(headline) || WHOLE_FILE.test(classname);
  const isHook = mark && (HOOK.test(name) || headline.startsWith('failed on teardown'));
  const isSkipped = mark?.tag === 'skipped' || /^(skipped|disabled|notrun)$/.test(element.attributes.status ?? '');
  // Of a skip, and of a file that would not load, pytest tells more in the text than in the message.
  const message = (isSkipped || isFile ? mark?.text : headline) || mark?.text || headline;
  return {
    id: isFile ? name : [...place.within, name].join(' > '),
    name,
    titles: [name, ...place.titles],
    origin: place.origin,
    status: isSkipped ? 'skipped' : mark ? 'failed' : 'passed',
    kind: isFile ? 'file' : isHook ? 'incident' : 'test',
    message: clip(/^E {3}(.+)$/m.exec(isFile ? message : '')?.[1] ?? message, MAX_MESSAGE),
  };
}

/** Each runner says in a way of its own where a test stands. */
function placeOf(name: string, classname: string, suites: string[], file?: string) {
  const [top = ''] = suites;
  // node:test
  if (classname === 'test' && top !== 'pytest') return { within: suites, titles: suites, origin: file ?? '' };
  // jest, whose suite is named after the first `describe` in the file
  if (classname === name) return { within: [], titles: [], origin: file ?? top };
  const within = classname ? [classname] : [];
  // vitest
  if (classname === top && top.includes('.')) return { within, titles: name.split(' > '), origin: top };
  if (top !== 'pytest') return { within, titles: within, origin: file ?? '' };
  const [module = '', ...classes] = classname.split(/\.(?=[A-Z])/);
  return { within, titles: classes, origin: module };
}

function incident(name: string, message: string): TestCase {
  return { id: name, name, titles: [], origin: '', status: 'failed', kind: 'incident', message };
}

/** tap reports a file as a suite, each assertion as a case, and a subtest as both. */
function tapFile(suite: Element): TestCase[] {
  if (suite.tag !== 'testsuite') return [];
  const name = nameOf(suite);
  const cases = tapCases(suite, name, []);
  if (cases.length > 0) return cases;
  const reason = /^skipReason: (?!""|no tests found)(.+)$/m.exec(propertyOf(suite, 'plan') ?? '')?.[1];
  const status = reason ? 'skipped' : 'empty';
  return [{ id: name, name, titles: [], origin: name, status, kind: 'file', message: reason ?? '' }];
}

function tapCases(suite: Element, origin: string, subtests: string[]): TestCase[] {
  const failing = new Set<string>();
  return suite.children.flatMap((element): TestCase[] => {
    const name = nameOf(element);
    if (element.tag === 'testsuite') {
      const inner = tapCases(element, origin, [...subtests, name]);
      if (inner.some(({ status }) => status === 'failed')) failing.add(name);
      return inner;
    }
    if (element.tag !== 'testcase') return [];
    const failure = element.children.find(({ tag }) => tag === 'failure')?.text;
    const id = [origin, ...subtests, name].join(' > ');
    const plain = { id, name, titles: [name, ...subtests], origin, kind: 'test', message: '' } as const;
    const isExcused = failure !== undefined && propertyOf(suite, 'ok') === 'true';
    const isSkipped = isExcused || propertyOf(element, 'skip') || propertyOf(element, 'todo');
    if (isSkipped || failure === undefined) {
      return [{ ...plain, titles: [...plain.titles], status: isSkipped ? 'skipped' : 'passed' }];
    }
    // What failed inside a subtest speaks for it.
    if (element.attributes.time && failing.has(name)) return [];
    const diff = /^diff: .*\n((?: {2}.*\n?){1,40})/m.exec(failure)?.[1];
    // A throw, a timeout or a `t.fail` leaves no case behind once it is cured.
    const kind = diff || element.attributes.time ? 'test' : 'incident';
    const message = clip(diff ?? failure, MAX_MESSAGE);
    return [{ ...plain, titles: [...plain.titles], status: 'failed', kind, message }];
  });
}

function propertyOf(element: Element, name: string): string | undefined {
  const properties = element.children.find(({ tag }) => tag === 'properties')?.children;
  const property = properties?.find(({ attributes }) => attributes.name === name);
  return property && (property.attributes.value ?? property.text);
}

/** Node lists no case for a test that fails after its subtests passed. Only its closing comments count it. */
function unlistedFailure(xml: string, roots: Element[]): TestCase[] {
  const [, failed, cancelled] = /<!-- fail (\d+) -->\s*<!-- cancelled (\d+) -->/.exec(xml.slice(-400)) ?? [];
  const failuresIn = ({ tag, children }: Element): number => {
    if (tag === 'skipped') return -1;
    if (tag === 'failure') return 1;
    const inside = Math.max(
      0,
      children.reduce((sum, child) => sum + failuresIn(child), 0),
    );
    return inside > 0 && tag === 'testsuite' ? inside + 1 : inside;
  };
  const listed = roots.reduce((sum, root) => sum + failuresIn(root), 0);
  if (!(Number(failed) + Number(cancelled) > listed)) return [];
  return [incident('A test with subtests', 'It failed though its subtests passed, and the report does not name it.')];
}
