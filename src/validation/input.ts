import { isUtf8 } from 'node:buffer';
import { messageOf, RequestError } from '../support/errors.js';
import { oneLine } from '../support/text.js';

/** Drops a byte-order mark. */
export function decodeBody(bytes: Uint8Array): string {
  if (!isUtf8(bytes)) throw new RequestError(400, 'The body is not UTF-8 text. Save it as UTF-8 and send it again.');
  return new TextDecoder().decode(bytes);
}

export function parseJson(text: string, what = 'The body'): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new RequestError(400, `${what} is not JSON: ${oneLine(messageOf(error))}.`);
  }
}

/** Milliseconds since 1970. The schema checks a time's shape, and this that it is on the calendar. */
export function parseTime(text: string, field: string): number {
  const time = Date.parse(text);
  // `Date.parse` reads the 31st of February as a day in March.
  const isRealDay = new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10));
  if (Number.isNaN(time) || !isRealDay) throw new RequestError(400, `${field} is not a real date and time.`);
  return time;
}
