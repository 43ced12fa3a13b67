import { KindGuard, type Static, type TSchema } from '@sinclair/typebox';
import { TypeCompiler } from '@sinclair/typebox/compiler';
import { explain, type Fault, isRecord, variantFor } from './explain.js';

export type Checked<T> = { value: T; fault?: undefined } | ({ value?: undefined } & Fault);

/**
 * A strict check with no coercion, but for `null` in an optional field, which means absent. A fault names the field
 * and never repeats a value, which may be a secret. `whole` is what to call the value itself.
 */
export function validator<T extends TSchema>(schema: T, whole: string): (input: unknown) => Checked<Static<T>> {
  const compiled = TypeCompiler.Compile(schema);
  return (input) => {
    if (compiled.Check(input)) return { value: input };
    const value = withoutNulls(schema, input);
    return compiled.Check(value) ? { value } : explain(compiled.Errors(value), whole);
  };
}

function withoutNulls(schema: TSchema | undefined, value: unknown): unknown {
  if (KindGuard.IsArray(schema) && Array.isArray(value)) return value.map((item) => withoutNulls(schema.items, item));
  if (!isRecord(value)) return value;
  if (KindGuard.IsUnion(schema)) return withoutNulls(schema.anyOf[variantFor(schema, value)], value);
  const entries = Object.entries(value);
  if (KindGuard.IsRecord(schema)) {
    const [member] = Object.values(schema.patternProperties);
    return Object.fromEntries(entries.map(([key, inner]) => [key, withoutNulls(member, inner)]));
  }
  if (!KindGuard.IsObject(schema)) return value;
  return Object.fromEntries(
    entries.flatMap(([key, inner]) => {
      const field = Object.hasOwn(schema.properties, key) ? schema.properties[key] : undefined;
      if (inner === null && field && KindGuard.IsOptional(field) && !takesNull(field)) return [];
      return [[key, withoutNulls(field, inner)]];
    }),
  );
}

function takesNull(schema: TSchema): boolean {
  return KindGuard.IsUnion(schema) && schema.anyOf.some(KindGuard.IsNull);
}
