import { readFile } from 'node:fs/promises';
import { parse } from 'jsonc-parser';
import { type Fields, fieldsOf, listOf, textOf } from '../../validation/json.js';
import { TOOLS, type ToolName } from './tools.js';

/** A tool's JSON settings, which may have comments. A file that is missing has none. */
export async function readSettings(file: string): Promise<Fields> {
  const bytes = await readFile(file).catch(() => undefined);
  return fieldsOf(parse(new TextDecoder().decode(bytes), [], { allowTrailingComma: true }));
}

/** The command of loopgate's stop hook in a tool's settings. */
export function hookCommandIn(settings: unknown, tool: ToolName): string | undefined {
  const groups = listOf(fieldsOf(fieldsOf(settings).hooks)[TOOLS[tool].event]);
  const entries = groups.flatMap((group) => [group, ...listOf(fieldsOf(group).hooks)]);
  const isOurs = new RegExp(`(loopgate|cli/main\\.js)\\S* hook ${tool}\\b`);
  return entries.map((entry) => textOf(fieldsOf(entry).command)).find((command) => isOurs.test(command));
}
