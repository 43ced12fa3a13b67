import { CLAUDE_USAGE_FIELDS } from '../../agents/readers/claude.js';
import { type Fields, fieldsOf, isCount, sumOf } from '../../validation/json.js';
import type { ToolName } from './tools.js';
import { rowsOf, subagentTranscripts } from './transcript.js';

/** The running counts in one row of a transcript, each under a name that later rows for the same count share. */
type Reader = (row: Fields, index: number, file: string) => [name: string, count: unknown][];

const READERS: Partial<Record<ToolName, Reader>> = {
  claude(row, index) {
    const { id = index, usage } = fieldsOf(row.message);
    return CLAUDE_USAGE_FIELDS.map((field) => [`${id}.${field}`, fieldsOf(usage)[field]]);
  },
  codex: (row, _, file) => [[file, fieldsOf(fieldsOf(fieldsOf(row.payload).info).total_token_usage).total_tokens]],
  gemini: (row, index) => [[String(row.id ?? index), fieldsOf(row.tokens).total]],
};

/** All the tokens of a session and its subagents so far. No tool promises its format, so what cannot be read is unknown. */
export async function sessionTokens(tool: ToolName, transcript?: string): Promise<number | undefined> {
  const read = READERS[tool];
  if (!read || !transcript) return undefined;
  const highest = new Map<string, number>();
  try {
    let index = 0;
    for (const file of [transcript, ...(await subagentTranscripts(tool, transcript))]) {
      for await (const row of rowsOf(file, 'tokens')) {
        for (const [name, count] of read(row, index++, file)) {
          if (isCount(count)) highest.set(name, Math.max(count, highest.get(name) ?? 0));
        }
      }
    }
  } catch {
    return undefined;
  }
  return sumOf([...highest.values()]);
}
