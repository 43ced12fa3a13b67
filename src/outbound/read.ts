import type { Static, TSchema } from '@sinclair/typebox';
import { Value } from '@sinclair/typebox/value';
import { oneLine } from '../support/text.js';
import { UnreadableError } from './faults.js';

export const MEBIBYTE = 1024 * 1024;

/** A stream's text. Past `maxBytes` it stops reading and throws. */
export async function readText(from: string, stream: AsyncIterable<Buffer>, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw new UnreadableError(`${from} sent more than the limit of ${maxBytes / MEBIBYTE} MiB.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** JSON of a known shape, in which a null field is absent. Errors never quote the text, which may hold a secret. */
export function readJson<T extends TSchema>(from: string, text: string, shape: T): Static<T> {
  if (!text.trim()) throw new UnreadableError(`${from} gave an empty answer.`);
  let value: unknown;
  try {
    value = JSON.parse(text, (_key, field) => field ?? undefined);
  } catch {
    throw new UnreadableError(`${from} gave an answer that is not JSON, or was cut short.`);
  }
  if (Value.Check(shape, value)) return value;
  const fault = Value.Errors(shape, value).First();
  const place = oneLine(fault?.path ?? '') || 'the top';
  throw new UnreadableError(`${from} gave JSON of the wrong shape (at ${place}: ${fault?.message.toLowerCase()}).`);
}
