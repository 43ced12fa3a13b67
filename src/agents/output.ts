import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../support/text.js';
import { fieldsOf, parseOrSkip } from '../validation/json.js';
import { programOf } from './programs.js';
import { ClaudeReader } from './readers/claude.js';
import { CodexReader } from './readers/codex.js';
import { GeminiReader } from './readers/gemini.js';
import { OpencodeReader } from './readers/opencode.js';
import type { Fault, Reader, TurnReport } from './readers/reader.js';

const READERS = [ClaudeReader, CodexReader, GeminiReader, OpencodeReader];
const TAIL_CHARACTERS = 256 * 1024;
const LONGEST_EVENT = 32 * 2 ** 20;
const MAY_BE_JSON = /^(\{|\[\{|\[$)/;
/** What the programs say on standard error when they refuse to start. */
const WILL_NOT_START =
  /^.*(not (running in|inside) a trusted directory|must specify the \w+ environment variable|set an Auth method|unknown (option|argument)|unexpected argument|cannot be used with root).*$/im;

/** Reads one turn's output. The format is told from the output, so a program behind a script is read too. */
export class AgentOutput {
  private readonly gaveUp = new AbortController();
  /** Fires where the program would go on in vain. Its reason is the `Fault`. */
  readonly hopeless: AbortSignal = this.gaveUp.signal;
  private reader?: Reader;
  private text = '';
  private errors = '';
  /** The start of a line that may turn out to be an event. */
  private held = '';
  private isInTextLine = false;

  constructor(
    private readonly command: readonly string[],
    private readonly show: (text: string) => void,
  ) {}

  stdout(chunk: string): void {
    for (const piece of chunk.split(/(?<=\n)/)) {
      const line = this.held + piece;
      const mayBeEvent = this.held ? line.length < LONGEST_EVENT : !this.isInTextLine && MAY_BE_JSON.test(piece);
      this.held = mayBeEvent && !piece.endsWith('\n') ? line : '';
      if (!this.held && !(mayBeEvent && this.readEvents(line))) this.passOn(line);
    }
  }

  stderr(chunk: string): void {
    this.errors = (this.errors + chunk).slice(-TAIL_CHARACTERS);
  }

  async end(exitCode: number | null): Promise<TurnReport> {
    if (this.held && !this.readEvents(this.held)) this.passOn(this.held);
    if (this.isInTextLine) this.show('\n');
    // Gemini CLI's `json` format spreads one object over many lines.
    if (!this.reader) this.readEvents(this.text.slice(this.text.search(/^\{$/m)));
    const report = (await this.reader?.end(exitCode)) ?? { lastMessage: this.text, fault: this.faultAtStart(exitCode) };
    return this.hopeless.aborted ? { ...report, fault: this.hopeless.reason as Fault } : report;
  }

  private readEvents(json: string): boolean {
    const parsed = parseOrSkip(json);
    if (!(parsed instanceof Object)) return false;
    const events = [parsed].flat().map(fieldsOf);
    const Recognised = READERS.find(({ recognises }) => events.some(recognises));
    this.reader ??=
      Recognised &&
      new Recognised({
        args: programOf(this.command)?.args,
        show: (text) => this.showProgress(text),
        giveUp: (fault) => this.gaveUp.abort(fault),
      });
    for (const event of events) this.reader?.read(event);
    return this.reader !== undefined;
  }

  private passOn(text: string): void {
    if (!text) return;
    this.text = (this.text + text).slice(-TAIL_CHARACTERS);
    this.isInTextLine = !text.endsWith('\n');
    this.show(text);
  }

  /** Indented, so that nothing the model writes can pass for a line of the gate's. */
  private showProgress(text: string): void {
    const printable = stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
    if (printable.trim()) this.show(`${printable.trim().replace(/^(?=.)/gm, '  ')}\n`);
  }

  private faultAtStart(exitCode: number | null): Fault | undefined {
    if (exitCode === 0 || !programOf(this.command)) return undefined;
    const [cause] = WILL_NOT_START.exec(stripVTControlCharacters(this.errors)) ?? [];
    return cause ? { lasting: true, message: oneLine(cause, 500) } : undefined;
  }
}
