import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type DiffLine, diffLines } from '../lib/diff-lines.js';
import { counted, speltOut } from '../lib/format.js';

const LINES_AT_FIRST = 200;
const SIGNS = { added: '+', removed: '−', context: '', note: '' };

function Line({ line: { kind, number, pieces } }: { line: DiffLine }): VNode {
  return (
    <div class={`diff-line ${kind}`}>
      <span class="diff-number">{number}</span>
      <span class="diff-sign">{SIGNS[kind]}</span>
      <code>{pieces.map(({ text, changed }) => (changed ? <mark>{speltOut(text)}</mark> : speltOut(text)))}</code>
    </div>
  );
}

/** The library parses and compares; its result is set as text, since the page's policy lets no string become markup. */
export function Diff({ diff }: { diff: string }): VNode {
  const lines = useMemo(() => diffLines(diff), [diff]);
  const [whole, setWhole] = useState(false);
  const shown = whole ? lines : lines.slice(0, LINES_AT_FIRST);
  return (
    <div class="diff">
      {shown.map((line, position) => (
        <Line key={position} line={line} />
      ))}
      {shown.length < lines.length && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          Show {counted(lines.length - shown.length, 'more line')}
        </button>
      )}
    </div>
  );
}
