import { parse } from 'shell-quote';

const GIT_COMMANDS = ['add', 'commit', 'rm', 'mv', 'restore', 'revert', 'status', 'diff', 'log', 'show'];

/** For reading and writing files. Claude Code allows these by itself. */
export const TEXT_COMMANDS = ['cat', 'echo', 'printf', 'sed', 'grep', 'head', 'tail', 'ls', 'cp', 'mkdir', 'touch'];

/** The config's command writes a report. These are what an agent types to run the same tests. */
const USUAL_FORMS: [runner: RegExp, commands: string[]][] = [
  [/\b(node|npm|npx|node_modules)\b/, ['npm test', 'npm run test']],
  [/--test-reporter\b/, ['node --test']],
  [/\bvitest\b|--outputFile\.junit/, ['npx vitest']],
  [/\bjest\b|--ci --json/, ['npx jest']],
  [/\bmocha\b|--reporter xunit/, ['npx mocha']],
  [/\bpnpm\b/, ['pnpm test']],
  [/\byarn\b/, ['yarn test']],
  [/\bpytest\b/, ['pytest', 'python -m pytest', 'python3 -m pytest']],
  [/\bcargo\b/, ['cargo test']],
  [/\b(gotestsum|go test)\b/, ['go test']],
];
/** Allowed with no further word, these would run anything. */
const RUNS_ANYTHING = /(^|\/)(sh|bash|env|node|npm|npx|pnpm|yarn|uv|python[\d.]*|ruby|perl)( (run|exec))?$/;
const NOT_A_RUNNER = /^(cd|rm|mv|cp|mkdir|export|set|exit|true|echo|cat|if|then|else|fi|for|do|done)$/;

/** The first words of each command that an agent needs to run `testCommands` and to commit. */
export function allowedCommands(testCommands: readonly string[]): string[] {
  const usual = USUAL_FORMS.filter(([runner]) => testCommands.some((command) => runner.test(command)));
  const runners = testCommands.flatMap(simpleCommands).map(runnerOf);
  const all = [...GIT_COMMANDS.map((verb) => `git ${verb}`), ...runners, ...usual.flatMap(([, forms]) => forms)];
  return [...new Set(all.filter((command) => command !== undefined))];
}

export function simpleCommands(line: string): string[][] {
  return line.split('\n').flatMap((row) => {
    const commands: string[][] = [[]];
    for (const token of shellTokens(row)) {
      if (typeof token === 'string') commands.at(-1)?.push(token);
      else if ('op' in token && /^(&&|\|\|?|;)$/.test(token.op)) commands.push([]);
      else commands.at(-1)?.push('');
    }
    return commands;
  });
}

function shellTokens(line: string): ReturnType<typeof parse> {
  try {
    return parse(line, (name) => `$${name}`) as ReturnType<typeof parse>;
  } catch {
    // It throws on a `${` that is never closed, which no shell would run either.
    return [];
  }
}

/** The words that name the runner, without variables before them or options after them. */
function runnerOf(command: string[]): string | undefined {
  const start = command.findIndex((word) => !/^\w+=/.test(word));
  const words: string[] = [];
  for (const word of command.slice(start)) {
    const isNamed = words.length > 0 && !RUNS_ANYTHING.test(words.join(' '));
    // Each program has its own signs for patterns and lists, so a word with any sign ends the rule.
    if (!/^[\w@./:=+-]+$/.test(word) || (isNamed && word.startsWith('-') && namesProgram(words))) break;
    words.push(word);
  }
  const runner = words.join(' ');
  const isUseful = words.length > 0 && !NOT_A_RUNNER.test(words[0] ?? '') && !RUNS_ANYTHING.test(runner);
  return isUseful && namesProgram(words) ? runner : undefined;
}

/** `sh -c` and `python -m` still lack what they are to run. */
function namesProgram(words: string[]): boolean {
  const last = words.at(-1) ?? '';
  return last === '--test' || !last.startsWith('-');
}
