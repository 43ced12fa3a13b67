import { type ParseError, parse as parseJson, printParseErrorCode } from 'jsonc-parser';
import { parseDocument } from 'yaml';
import { SetupError } from '../../../support/errors.js';
import { lineAt, oneLine } from '../../../support/text.js';
import { readOwnList } from './own-list.js';
import { readPrd, storiesKeyOf } from './prd.js';
import type { Reading, ValueEdit } from './reading.js';
import { isTaskMasters, readTaskMaster } from './task-master.js';

/** A list in JSON or YAML: a prd.json, Task Master's, or one of loopgate's own. */
export function readStructured(format: 'json' | 'yaml', text: string, tag?: string): Reading<ValueEdit> {
  const document = format === 'yaml' ? yamlIn(text) : jsonIn(text);
  if (document === null || document === undefined) return { tasks: [] };
  const key = storiesKeyOf(document);
  if (key) return readPrd(document, key);
  return isTaskMasters(document) ? readTaskMaster(document, tag) : readOwnList(document);
}

function jsonIn(text: string): unknown {
  const errors: ParseError[] = [];
  const document: unknown = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return document;
  throw new SetupError(`Line ${lineAt(text, error.offset)} is not valid JSON: ${printParseErrorCode(error.error)}.`);
}

function yamlIn(text: string): unknown {
  const document = parseDocument(text, { merge: true });
  const [error] = document.errors;
  if (!error) return document.toJS();
  throw new SetupError(`It is not valid YAML: ${oneLine(error.message.split(':\n')[0] ?? '')}.`);
}
