import { stripVTControlCharacters } from 'node:util';
import { quote } from '../../support/text.js';
import type { TestCase } from './cases.js';
import { RUNNERS } from './registry.js';
import { junitCasesIn } from './reports/junit-report.js';
import { MalformedReport } from './reports/report.js';
import { parseXml } from './reports/xml.js';

/** The cases of one report, in any format. `checkout` is the folder that the runner ran in, and is cut from every path. */
export function parseReport(report: string, checkout: string): TestCase[] {
  const text = stripVTControlCharacters(report)
    .replaceAll(`file://${checkout}/`, '')
    .replaceAll(`${checkout}/`, '')
    .replaceAll('\r\n', '\n');
  const trimmed = text.trim();
  if (!trimmed || trimmed.startsWith('<')) return parseJunit(trimmed);
  const format = RUNNERS.find(({ native }) => native?.recognises(text))?.native;
  if (format) return format.read(text);
  throw new MalformedReport(
    `is neither JUnit XML nor in another format that is read here. It begins ${quote(text, 400)}`,
  );
}

function parseJunit(xml: string): TestCase[] {
  const roots = parseXml(xml);
  if (!roots.some(({ tag }) => tag === 'testsuites' || tag === 'testsuite')) {
    throw new MalformedReport('is not JUnit XML: it has no <testsuites> or <testsuite> at its top');
  }
  const report = { xml, roots, cases: roots.flatMap((root) => junitCasesIn(root)) };
  return RUNNERS.find(({ junit }) => junit?.recognises(report))?.junit?.read(report) ?? [];
}
