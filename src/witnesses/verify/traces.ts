/** What has become of a change: it is all still there, it is all as it was before, or later work has built over it. */
export type Fate = 'intact' | 'undone' | 'reworked';

// Shorter lines, such as a closing brace, turn up everywhere.
const TELLING_LENGTH = 8;

/**
 * Compares a file before a change, after it and now. It goes by pairs of neighbouring lines, so that edits elsewhere
 * in the file play no part, and a line that was rewritten is told from one that was taken out again.
 */
export function fateOfText(before: string, after: string, now: string): Fate {
  const [was, became, is] = [pairsOf(before), pairsOf(after), pairsOf(now)];
  const added = [...became].filter((pair) => !was.has(pair));
  const removed = [...was].filter((pair) => !became.has(pair));
  if (added.length + removed.length === 0) return 'reworked';
  if (added.every((pair) => is.has(pair)) && !removed.some((pair) => is.has(pair))) return 'intact';
  if (removed.every((pair) => is.has(pair)) && !added.some((pair) => is.has(pair))) return 'undone';
  return 'reworked';
}

/** The lines that a change brought in and that could be known again in another file. */
export function newLines(before: string, after: string): string[] {
  const old = new Set(linesOf(before));
  return [...new Set(linesOf(after))].filter((line) => line.length >= TELLING_LENGTH && !old.has(line));
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

function pairsOf(text: string): Set<string> {
  const lines = linesOf(text);
  return new Set([...lines, ''].map((line, index) => `${lines[index - 1] ?? ''}\n${line}`));
}
