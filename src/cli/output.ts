import type { Writable } from 'node:stream';
import { styleText } from 'node:util';
import type { Decision, Verdict } from '../../schemas/decision.js';
import type { Finding } from '../../schemas/witness.js';
import { oneLine } from '../support/text.js';

const COLOURS = { WITNESSED: 'green', NOT_YET: 'yellow', REFUSED: 'red' } as const;
const REPEAT_PROGRESS_MS = 15_000;
const QUIET_START_MS = 2000;
const BLOCKERS_SHOWN = 3;

export class Printer {
  constructor(readonly stream: Writable = process.stdout) {}

  /** Control characters are dropped, since much of what is shown was written by the agent. */
  line(text = ''): void {
    this.stream.write(`${printable(text)}\n`);
  }

  json(value: unknown): void {
    this.stream.write(`${JSON.stringify(value, null, 2)}\n`);
  }

  verdict({ verdict, summary, reason }: Decision, before = ''): void {
    this.stream.write(`${before}${this.paint(verdict)}  ${oneLine(summary ?? reason, 1200)}\n`);
  }

  /** The first few blockers, and every note. */
  findings({ findings = [], summary }: Decision): void {
    const blockers = findings.filter(({ blocking, subject, detail }) => blocking && (subject || detail !== summary));
    for (const finding of blockers.slice(0, BLOCKERS_SHOWN)) this.line(`  - ${describe(finding)}`);
    if (blockers.length > BLOCKERS_SHOWN) this.line(`  - and ${blockers.length - BLOCKERS_SHOWN} more`);
    for (const finding of findings) if (!finding.blocking) this.line(`  note: ${describe(finding)}`);
  }

  /** Columns padded to their widest cell. The first `leftAligned` hold words, and the others numbers. */
  table(rows: readonly (readonly string[])[], leftAligned = Number.POSITIVE_INFINITY): void {
    const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
    const widths = rows[0]?.map((_, column) => width(column)) ?? [];
    for (const row of rows) {
      const cells = row.map((cell, at) => cell[at < leftAligned ? 'padEnd' : 'padStart'](widths[at] ?? 0));
      this.line(cells.join('  ').trimEnd());
    }
  }

  /** Tells of a long wait: each new step, and now and then that the same one goes on. A short wait is silent. */
  progress(): (what: string) => void {
    const started = Date.now();
    let last = { what: '', at: started };
    return (what) => {
      const now = Date.now();
      if (now - started < QUIET_START_MS || (what === last.what && now - last.at < REPEAT_PROGRESS_MS)) return;
      last = { what, at: now };
      this.line(`  … ${oneLine(what)} (${formatDuration(now - started)})`);
    };
  }

  private paint(verdict: Verdict): string {
    const terminal = this.stream as Partial<NodeJS.WriteStream>;
    return terminal.hasColors?.() ? styleText(COLOURS[verdict], verdict) : verdict;
  }
}

function describe({ subject, detail }: Finding): string {
  return oneLine(subject ? `${subject}: ${detail}` : detail, 1200);
}

function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

export function indent(text: string, margin = '  '): string {
  return text.replace(/^(?=.)/gm, margin);
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** Words as they would be typed into a POSIX shell. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}
