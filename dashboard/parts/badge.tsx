import type { ComponentChildren, VNode } from 'preact';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

export interface Look {
  tone: Tone;
  words: string;
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

const GLYPHS: Record<Tone, string> = {
  good: 'm4.5 8.3 2.4 2.4 4.6-5',
  bad: 'm5.3 5.3 5.4 5.4m0-5.4-5.4 5.4',
  warn: 'M8 4.3v4.2m0 3v.1',
  info: 'M8 4.5V8l2.5 1.7',
  plain: 'M7.6 8h.8',
};

/** A tone as a shape, for those who cannot tell it by colour. The words beside it say the same. */
export function Mark({ tone }: { tone: Tone }): VNode {
  return (
    <svg class={`mark ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={GLYPHS[tone]} />
    </svg>
  );
}
