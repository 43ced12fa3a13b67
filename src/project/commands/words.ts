export function wordsOf(command: string): string[] {
  return command.split(/[\s"'`;|&()<>=,]+/).filter(Boolean);
}
