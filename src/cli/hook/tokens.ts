import { open, readFile, stat } from 'node:fs/promises';
import { fieldsOf, isCount, listOf, parseOrSkip } from './event.js';
import type { ToolName } from './tools.js';

type Row = Record<string, unknown>;

/** The running counts in one row of a transcript, each under a name that later rows for the same count share. */
type Reader = (row: Row, index: number) => [name: string, count: unknown][];

const CLAUDE_FIELDS = ['input_tokens', 'output_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];

const READERS: Partial<Record<ToolName, Reader>> = {
  claude(row, index) {
    const { id = index, usage } = fieldsOf(row.message);
    return CLAUDE_FIELDS.map((field) => [`${id}.${field}`, fieldsOf(usage)[field]]);
  },
  codex: (row) => [['session', fieldsOf(fieldsOf(fieldsOf(row.payload).info).total_token_usage).total_tokens]],
  gemini: (row, index) => [[String(row.id ?? index), fieldsOf(row.tokens).total]],
};

/** All the tokens that a session has used so far. No tool promises its format, so what cannot be read is unknown. */
export async function sessionTokens(tool: ToolName, transcript?: string): Promise<number | undefined> {
  const read = READERS[tool];
  if (!read || !transcript) return undefined;
  const highest = new Map<string, number>();
  try {
    let index = 0;
    for await (const row of rowsOf(transcript)) {
      for (const [name, count] of read(fieldsOf(row), index++)) {
        if (isCount(count)) highest.set(name, Math.max(count, highest.get(name) ?? 0));
      }
    }
  } catch {
    return undefined;
  }
  const total = [...highest.values()].reduce((sum, count) => sum + count, 0);
  return highest.size > 0 && isCount(total) ? total : undefined;
}

async function* rowsOf(transcript: string): AsyncIterable<unknown> {
  if (!(await stat(transcript)).isFile()) return;
  if (transcript.endsWith('.json')) {
    yield* listOf(fieldsOf(parseOrSkip(await readFile(transcript, 'utf8'))).messages);
  } else {
    for await (const line of (await open(transcript)).readLines()) if (line.includes('tokens')) yield parseOrSkip(line);
  }
}
