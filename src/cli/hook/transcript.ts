import { open, readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type Fields, fieldsOf, listOf, parseOrSkip } from '../../validation/json.js';
import type { ToolName } from './tools.js';

/** The rows of a transcript that hold `word`. Parsing every row of a long session would be slow. */
export async function* rowsOf(transcript: string, word: string): AsyncIterable<Fields> {
  if (!(await stat(transcript)).isFile()) return;
  if (transcript.endsWith('.json')) {
    yield* listOf(fieldsOf(parseOrSkip(await readFile(transcript, 'utf8'))).messages).map(fieldsOf);
    return;
  }
  const file = await open(transcript);
  try {
    for await (const line of file.readLines()) if (line.includes(word)) yield fieldsOf(parseOrSkip(line));
  } finally {
    await file.close();
  }
}

/** Each tool keeps its subagents' transcripts apart from the session's. */
export async function subagentTranscripts(tool: ToolName, transcript: string): Promise<string[]> {
  if (tool === 'claude') return transcriptsIn(join(transcript.replace(/\.jsonl$/, ''), 'subagents'));
  const header = await firstRow(transcript);
  if (tool === 'gemini') {
    return header.sessionId ? transcriptsIn(join(dirname(transcript), String(header.sessionId))) : [];
  }
  const { id } = fieldsOf(header.payload);
  if (!id) return [];
  const found: string[] = [];
  // Codex files them by day, under names that begin with the time.
  for (const other of await transcriptsIn(join(dirname(transcript), '../../..'))) {
    if (basename(other) > basename(transcript) && fieldsOf((await firstRow(other)).payload).session_id === id) {
      found.push(other);
    }
  }
  return found;
}

/** Codex's event says "default" in plan mode too. */
export async function isCodexPlanning(transcript?: string): Promise<boolean> {
  let mode: unknown;
  try {
    for await (const { payload } of rowsOf(transcript ?? '', 'collaboration_mode_kind')) {
      mode = fieldsOf(payload).collaboration_mode_kind ?? mode;
    }
  } catch {
    return false;
  }
  return mode === 'plan';
}

async function firstRow(transcript: string): Promise<Fields> {
  for await (const row of rowsOf(transcript, '')) return row;
  return {};
}

async function transcriptsIn(folder: string): Promise<string[]> {
  const paths = await readdir(folder, { recursive: true }).catch(() => []);
  return paths.filter((path) => path.endsWith('.jsonl')).map((path) => join(folder, path));
}
