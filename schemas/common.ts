import {
  type ObjectOptions,
  type SchemaOptions,
  type Static,
  type TArray,
  type TLiteral,
  type TNull,
  type TObject,
  type TProperties,
  type TSchema,
  type TString,
  type TUnion,
  Type,
} from '@sinclair/typebox';

/** An object that refuses unknown keys, so that a misspelt one is never dropped in silence. */
export function Strict<T extends TProperties>(properties: T, options: ObjectOptions = {}): TObject<T> {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

type Literals<T extends readonly string[]> = { -readonly [K in keyof T]: TLiteral<T[K]> };

export function OneOf<const T extends readonly string[]>(words: T, options: SchemaOptions = {}): TUnion<Literals<T>> {
  return Type.Union(
    words.map((word) => Type.Literal(word)),
    options,
  ) as unknown as TUnion<Literals<T>>;
}

export function Nullable<T extends TSchema>(schema: T, options: SchemaOptions = {}): TUnion<[T, TNull]> {
  return Type.Union([schema, Type.Null()], options);
}

export function Described<T extends TSchema>(schema: T, description: string): T {
  return { ...schema, description };
}

export function PageOf<T extends TSchema>(
  item: T,
): TObject<{ items: TArray<T>; next_cursor: TUnion<[TString, TNull]> }> {
  return Strict({
    items: Type.Array(item),
    next_cursor: Nullable(Type.String(), { description: 'Send as `cursor` for the next page; null on the last.' }),
  });
}

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

// `x-expected` is what a validation error says in place of the pattern.
export const Id = Type.String({
  pattern: '^[A-Za-z0-9][A-Za-z0-9._@-]{0,99}$',
  'x-expected': 'an id of up to 100 letters, digits and ._@- that begins with a letter or digit',
});

export const CommitId = Type.String({ pattern: '^([0-9a-f]{40}|[0-9a-f]{64})$', 'x-expected': 'a full commit id' });

export const Time = Type.String({
  pattern: '^\\d{4}-\\d\\d-\\d\\d[Tt]\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?([Zz]|[+-]\\d\\d:\\d\\d)$',
  'x-expected': 'a time with its zone, such as 2030-01-31T09:00:00Z',
});

export const HttpUrl = Type.String({ pattern: '^https?://[^\\s/]+\\S*$', 'x-expected': 'an http or https URL' });

export const Count = Type.Integer({ minimum: 0, maximum: 1e12 });

export const Dollars = Type.Number({ minimum: 0, maximum: 1e9 });

export const Globs = Type.Array(Type.String({ minLength: 1, maxLength: 1000 }), { maxItems: 1000 });

export const IdParams = Strict({ id: Id });

export const DEFAULT_PAGE_SIZE = 50;

export const PageQuery = Strict({
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000, default: DEFAULT_PAGE_SIZE })),
  cursor: Type.Optional(Id),
});
export type PageQuery = Static<typeof PageQuery>;

export const Problem = Type.Object(
  {
    type: Type.String(),
    title: Type.String(),
    status: Type.Integer(),
    detail: Type.String({ description: 'The cause and, where there is one, the field.' }),
    request_id: Type.Optional(Type.String()),
  },
  { description: 'An error, as application/problem+json.' },
);
export type Problem = Static<typeof Problem>;

export const IdempotencyHeaders = Type.Object({
  'idempotency-key': Type.Optional(
    Type.String({ minLength: 1, maxLength: 255, description: 'A repeat gets the first answer, and counts once.' }),
  ),
});
