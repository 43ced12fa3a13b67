/** What an agent needs in order to edit, run the tests and commit. */
export interface Rights {
  /** The first words of each shell command that it may run. */
  commands: string[];
  gitDirs: string[];
  /** The top of the checkout, where the agent is started below it. */
  root?: string;
}

/** Words of a command line. They are left out where the user gives one of the flags in `unless`. */
export interface Flags {
  words: string[];
  unless?: string[];
}

/** How to start one agent program, with its prompt on standard input. */
export interface Preset {
  /** Words of which one makes the program work unattended. The first is the one that a preset uses. */
  headless: string[];
  jsonOutput: Flags[];
  /** Flags that send the work to another folder or process. */
  worksElsewhere: string[];
  /** `saveFile` keeps a text that a flag must name, and gives its path. */
  flags(rights: Rights, saveFile: (name: string, text: string) => string): Flags[];
  env?(rights: Rights): Record<string, string>;
}

export function hasFlag(words: readonly string[], flags: readonly string[] = []): boolean {
  return words.some((word) => flags.includes(word.split('=')[0] ?? ''));
}
