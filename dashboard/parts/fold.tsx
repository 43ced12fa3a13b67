import type { ComponentChildren, VNode } from 'preact';

interface FoldProps {
  unfolded: boolean;
  onToggle(): void;
  children: ComponentChildren;
}

export function Fold({ unfolded, onToggle, children }: FoldProps): VNode {
  return (
    <button type="button" class="fold" aria-expanded={unfolded} onClick={onToggle}>
      {children}
    </button>
  );
}
