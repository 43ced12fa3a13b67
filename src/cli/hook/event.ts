import { clip } from '../../support/text.js';

/** What the four tools say when their agent stops, in one shape. */
export interface StopEvent {
  session: string;
  folders: string[];
  lastWords?: string;
  transcript?: string;
  /** The user stopped it, or it failed, so it claims nothing. */
  cutShort: boolean;
  backgroundTasks: string[];
  /** This turn's tokens, where the event itself counts them. */
  tokens?: number;
}

const CLAIM_CHARACTERS = 2000;

/** The tools add fields from one version to the next. Input that cannot be read is still a stop, and is still judged. */
export function readStopEvent(text: string): StopEvent {
  const input = fieldsOf(parseOrSkip(text));
  const [lastWords] = words([input.last_assistant_message, input.prompt_response]);
  const counts = [input.input_tokens, input.output_tokens].filter(isCount);
  return {
    session: words([input.session_id, input.conversation_id, input.transcript_path])[0] ?? '',
    folders: words([input.cwd, ...listOf(input.workspace_roots)]),
    lastWords: lastWords && clip(lastWords, CLAIM_CHARACTERS),
    transcript: words([input.transcript_path])[0],
    cutShort: input.status === 'aborted' || input.status === 'error',
    backgroundTasks: listOf(input.background_tasks).map((task) => JSON.stringify(fieldsOf(task).id ?? task)),
    // Cursor's cache counts are a part of its input count.
    tokens: counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined,
  };
}

export function parseOrSkip(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return value instanceof Object ? (value as Record<string, unknown>) : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 1e11;
}

function words(values: unknown[]): string[] {
  return values.filter((value): value is string => typeof value === 'string' && value.trim() !== '');
}
