import { type Document, type ErrorCode, isAlias, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { SetupError } from '../support/errors.js';

interface Fault {
  offset: number;
  cause: string;
}

const NEEDS_QUOTES = 'a value that begins with one of * & ! % @ ` | > needs quotes around it, as in "*.test.js"';

// The library's own messages quote the text, which may be a secret.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_ALIAS: NEEDS_QUOTES,
  BAD_SCALAR_START: NEEDS_QUOTES,
  TAG_RESOLVE_FAILED: NEEDS_QUOTES,
  BAD_DQ_ESCAPE: 'a backslash between double quotes must be doubled, or the quotes be single',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value with ": " in it needs quotes around it',
  DUPLICATE_KEY: 'the keys of a map must be unique',
  MISSING_CHAR: 'a quote, bracket, comma, colon or dash is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon, or the indentation is wrong',
  MULTIPLE_DOCS: 'the file must hold one document only',
  TAB_AS_INDENT: 'it is indented with a tab, and must be with spaces',
};

/** An error gives the place and the cause, and never any of the text. */
export function parseYaml(text: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { prettyErrors: false, lineCounter, merge: true, logLevel: 'error' });
  const [fault] = [...errorsIn(document, text), ...misreadValuesIn(document)].sort((a, b) => a.offset - b.offset);
  if (!fault) return document.toJS();
  const { line, col } = lineCounter.linePos(fault.offset);
  throw new SetupError(`line ${line}, column ${col} is not valid YAML: ${fault.cause}.`);
}

function errorsIn({ errors, warnings }: Document, text: string): Fault[] {
  // An unknown tag is only a warning, and `- !vendor` would become an empty text.
  const unknownTags = warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
  return [...errors, ...unknownTags].map(({ code, pos: [offset] }) => {
    const around = text.slice(Math.max(0, offset - 1), offset + 1);
    if (around === '${') return { offset, cause: 'a variable inside braces or brackets needs quotes around it' };
    const otherwise = /[|>]/.test(around) ? NEEDS_QUOTES : 'something unexpected stands there';
    return { offset, cause: CAUSES[code] ?? otherwise };
  });
}

/** YAML takes `*word` for a reference, and `&word` for the name of an empty value. */
function misreadValuesIn(document: Document): Fault[] {
  const faults: Fault[] = [];
  visit(document, {
    Node(_, node) {
      const isMisread = isAlias(node)
        ? !node.resolve(document)
        : isScalar(node) && node.anchor && !node.source && node.value === null;
      if (isMisread) faults.push({ offset: node.range?.[0] ?? 0, cause: NEEDS_QUOTES });
    },
  });
  return faults;
}
