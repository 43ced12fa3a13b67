import { ValuePointer } from '@sinclair/typebox/value';
import { SetupError } from '../support/errors.js';
import { fieldName, isRecord } from '../validation/explain.js';
import { checkConfig } from './resolve.js';

const PLACEHOLDER = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

/**
 * Fills each `${NAME}` in the values of a parsed configuration, so that a variable cannot add keys of its own.
 * `$${NAME}` is left to a shell, as `${NAME}`.
 */
export function fillFromEnvironment(
  document: unknown,
  environment: NodeJS.ProcessEnv,
): { filled: unknown; names: string[] } {
  const names = new Set<string>();
  const numerals = new Map<string, number>();

  function fillText(text: string, pointer: string): string {
    const filled = text.replace(PLACEHOLDER, (whole, isEscaped, name) => {
      if (isEscaped) return whole.slice(1);
      const value = environment[name];
      if (value === undefined) {
        throw new SetupError(
          `${fieldName(pointer)} uses the environment variable ${name}, which is not set. (To leave it to a shell, write $${whole}.)`,
        );
      }
      names.add(name);
      // A value read from a file often ends with a line break.
      return value.replace(/[\r\n]+$/, '');
    });
    if (filled !== text && /^\d+(\.\d+)?$/.test(filled)) numerals.set(pointer, Number(filled));
    return filled;
  }

  function fill(value: unknown, pointer: string): unknown {
    if (typeof value === 'string') return fillText(value, pointer);
    if (Array.isArray(value)) return value.map((item, index) => fill(item, `${pointer}/${index}`));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fill(inner, `${pointer}/${key}`)]));
  }

  const filled = fill(document, '');
  // A variable is text. It becomes a number only where the schema asks for one, as for a port.
  for (let checked = checkConfig(filled); checked.fault?.includes('not a string') && numerals.has(checked.pointer); ) {
    ValuePointer.Set(filled, checked.pointer, numerals.get(checked.pointer));
    checked = checkConfig(filled);
  }
  return { filled, names: [...names] };
}
