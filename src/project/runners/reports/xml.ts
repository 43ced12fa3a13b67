import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf } from '../../../support/errors.js';
import { oneLine } from '../../../support/text.js';
import { MalformedReport } from './report.js';

export interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  // For numeric references, which mocha writes.
  htmlEntities: true,
  ignorePiTags: true,
});

export function parseXml(xml: string): Element[] {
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

export function childOf({ children }: Element, ...tags: string[]): Element | undefined {
  return children.find(({ tag }) => tags.includes(tag));
}
