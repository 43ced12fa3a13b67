import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { HOLD_MS } from '../lib/misclicks.js';
import { useSession } from '../lib/session.js';

interface ActionProps {
  /** Does the work, and says what was done. */
  run(): Promise<string>;
  /** Asked first, where the action is hard to undo. */
  question?: string;
  pressed?: boolean;
  primary?: boolean;
  children: ComponentChildren;
}

export function Action({ run, question, pressed, primary, children }: ActionProps): VNode {
  const { announce } = useSession();
  const [busy, setBusy] = useState(false);

  async function act(): Promise<void> {
    if (busy || (question && !confirm(question))) return;
    setBusy(true);
    await run().then(
      (text) => announce({ text }),
      (error: Error) => announce({ text: error.message, failed: true }),
    );
    // The second half of a double click comes after a quick answer.
    setTimeout(() => setBusy(false), HOLD_MS);
  }

  // Not `disabled`, which would drop the keyboard's focus.
  return (
    <button
      type="button"
      class={primary ? 'action primary' : 'action'}
      aria-disabled={busy}
      aria-pressed={pressed}
      onClick={act}
    >
      {children}
    </button>
  );
}

export function OperatorOnly({ children }: { children: ComponentChildren }): VNode | null {
  return useSession().role === 'operator' ? <div class="actions">{children}</div> : null;
}
