import { KindGuard, type TSchema } from '@sinclair/typebox';
import type { FastifyInstance, FastifySchemaCompiler } from 'fastify';
import { RequestError } from '../support/errors.js';
import { decodeBody, parseJson } from '../validation/input.js';
import { validator } from '../validation/validator.js';

export const BODY_LIMIT = 2 ** 20;
export const UPLOAD_LIMIT = 64 * 2 ** 20;

// The second is what `curl -d` says of any body. A web page can send it too, but not without an Origin or with a token.
const JSON_TYPES = ['application/json', 'application/x-www-form-urlencoded'];

export function readJsonBodies(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(JSON_TYPES, { parseAs: 'buffer' }, async (_request: unknown, bytes: Buffer) =>
    bytes.length === 0 ? undefined : parseJson(decodeBody(bytes)),
  );
}

/** For a scope whose routes read the bytes themselves. */
export function readRawBodies(scope: FastifyInstance): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', { parseAs: 'buffer' }, async (_request: unknown, bytes: Buffer) => bytes);
}

export const compileValidator: FastifySchemaCompiler<TSchema> = ({ schema, httpPart }) => {
  const check = validator(schema, httpPart === 'body' ? 'The body' : `The ${httpPart}`);
  return (input) => {
    const { value, fault } = check(httpPart === 'querystring' ? typedQuery(schema, input) : input);
    return fault === undefined ? { value } : { error: new RequestError(400, fault) };
  };
};

/** A query has only text. An empty value is absent, and anything that is not exactly a number or a boolean stays text. */
function typedQuery(schema: TSchema, query: Record<string, unknown>): Record<string, unknown> {
  const typed = Object.entries(query).flatMap(([key, text]) => {
    const field: unknown = schema.properties[key];
    if (text === '' && KindGuard.IsSchema(field)) return [];
    if (KindGuard.IsInteger(field) && /^-?\d+$/.test(String(text))) return [[key, Number(text)]];
    if (KindGuard.IsBoolean(field) && (text === 'true' || text === 'false')) return [[key, text === 'true']];
    return [[key, text]];
  });
  return Object.fromEntries(typed);
}
