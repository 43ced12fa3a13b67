import { KindGuard, type TSchema, type TUnion } from '@sinclair/typebox';
import { type ValueError, ValueErrorType } from '@sinclair/typebox/errors';
import { ValuePointer } from '@sinclair/typebox/value';
import { oneLine } from '../support/text.js';

export interface Fault {
  fault: string;
  /** The JSON pointer of the value at fault. */
  pointer: string;
  /** The value is of another type than its field. */
  isMistyped?: boolean;
}

const ERRORS_TO_WEIGH = 20;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The index of the member that an object's `type` picks, or -1. */
export function variantFor(union: TUnion, value: Record<string, unknown>): number {
  return union.anyOf.findIndex((member) => KindGuard.IsObject(member) && member.properties.type?.const === value.type);
}

export function explain(errors: Iterable<ValueError>, whole: string): Fault {
  const error = mostTelling(errors);
  if (!error) return { fault: `${whole} is not valid.`, pointer: '' };
  const { schema, value, path: pointer } = error;
  const field = fieldName(pointer) || whole;

  if (error.type === ValueErrorType.ObjectAdditionalProperties) return { fault: unknownKey(error, field), pointer };
  if (error.type === ValueErrorType.ObjectRequiredProperty) return { fault: `${field} is required.`, pointer };
  if (KindGuard.IsUnion(schema) && isRecord(value) && schema.anyOf.every(KindGuard.IsObject)) {
    const inner = error.errors[variantFor(schema, value)];
    if (inner) return explain(inner, whole);
    const types = schema.anyOf.map((member) => member.properties.type?.const);
    return { fault: `${field}.type must be one of ${types.join(', ')}.`, pointer };
  }
  const wrongType = [ValueErrorType.Boolean, ValueErrorType.String, ValueErrorType.Object, ValueErrorType.Array];
  const isMistyped = wrongType.includes(error.type) || (isNumeric(schema) && typeof value !== 'number');
  const fault = `${field} must be ${expectation(schema)}${isMistyped ? `, not ${typeOf(value)}` : ''}.`;
  return { fault, pointer, isMistyped };
}

// A misspelt key also shows as a missing one, and the misspelling is the cause.
function mostTelling(errors: Iterable<ValueError>): ValueError | undefined {
  const seen: ValueError[] = [];
  for (const error of errors) {
    if (error.type === ValueErrorType.ObjectAdditionalProperties) return error;
    if (seen.push(error) === ERRORS_TO_WEIGH) break;
  }
  return seen[0];
}

export function fieldName(pointer: string): string {
  const steps = [...ValuePointer.Format(pointer)].map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`));
  return oneLine(steps.join('').replace(/^\./, ''));
}

function unknownKey({ schema, path }: ValueError, field: string): string {
  // In YAML, `secret:value` with no space is one key, whose end may be a secret.
  const joined = /^(.*\/[^/:=\s]*)[:=\s][^/]*$/s.exec(path)?.[1];
  if (joined) return `${fieldName(joined)} runs into its value. Put a colon and a space between them.`;
  const bare = (key: string): string => key.replace(/[^a-z0-9]/gi, '').toLowerCase();
  const known = Object.keys(schema.properties ?? {});
  const meant = known.find((key) => bare(key) === bare(path.slice(path.lastIndexOf('/'))));
  if (meant) return `${field} is not a known key. Did you mean ${meant}?`;
  return `${field} is not a known key. ${known.length > 0 ? `The keys here are ${known.join(', ')}.` : 'None is taken here.'}`;
}

function isNumeric(schema: TSchema): boolean {
  return KindGuard.IsInteger(schema) || KindGuard.IsNumber(schema);
}

function expectation(schema: TSchema): string {
  if (schema['x-expected']) return schema['x-expected'];
  if (KindGuard.IsLiteral(schema)) return JSON.stringify(schema.const);
  if (KindGuard.IsUnion(schema)) return `one of ${schema.anyOf.map(expectation).join(', ')}`;
  if (isNumeric(schema)) {
    const above = schema.exclusiveMinimum === undefined ? '' : ` above ${schema.exclusiveMinimum}`;
    const from = schema.minimum === undefined ? '' : ` from ${schema.minimum}`;
    const to = schema.maximum === undefined ? '' : ` up to ${schema.maximum}`;
    return `${schema.type === 'integer' ? 'an integer' : 'a number'}${above}${from}${to}`;
  }
  if (schema.type === 'string') return `a string${sized(schema.minLength, schema.maxLength, 'characters')}`;
  if (schema.type === 'array') return `a list${sized(schema.minItems, schema.maxItems, 'items')}`;
  if (schema.type === 'boolean') return 'true or false';
  return schema.type === 'object' ? 'an object' : String(schema.type);
}

function sized(least: number | undefined, most: number | undefined, unit: string): string {
  if (most !== undefined) return ` of ${least ? `${least} to` : 'at most'} ${most} ${unit}`;
  return least ? ` of ${least} or more ${unit}` : '';
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (value === undefined) return 'empty';
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}
