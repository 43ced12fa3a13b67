import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Failure } from '../parts/layout.js';

interface Asking {
  problem?: string;
  onToken(token: string): void;
}

function SecretForm({
  label,
  problem,
  onToken,
  children,
}: Asking & { label: string; children: ComponentChildren }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const typed = String(new FormData(event.currentTarget as HTMLFormElement).get('token'));
    onToken(typed.trim().replace(/^Bearer\s+/i, ''));
  }

  return (
    <form class="card padded" onSubmit={submit}>
      {children}
      <label class="field">
        {label}
        <input ref={field} name="token" type="password" autocomplete="current-password" required />
      </label>
      {problem && <Failure>{problem}</Failure>}
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}

export function SignIn(asking: Asking): VNode {
  return (
    <main class="sign-in">
      <SecretForm label="Token" {...asking}>
        <img src="assets/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to loopgate</h1>
        <p class="muted">
          Use a secret from <code>tokens</code> in this service's <code>loopgate.yaml</code>. It is kept until this tab
          closes.
        </p>
      </SecretForm>
    </main>
  );
}

/** Asks over the view, which keeps whatever was typed in it. */
export function KeyPrompt({ onClose, ...asking }: Asking & { onClose(): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector('input')?.focus();
  }, []);
  return (
    <dialog ref={dialog} class="key-prompt" aria-labelledby="key-prompt" onClose={onClose}>
      <SecretForm label="Key" {...asking}>
        <header>
          <h2 id="key-prompt">Sign in as the operator</h2>
          <button type="button" class="link" onClick={() => dialog.current?.close()}>
            Not now
          </button>
        </header>
        <p class="muted">
          Rulings, amendments and held-out tests need the operator's key. Run <code>loopgate token</code> where the
          service was started, and paste what it prints. It is kept until this tab closes.
        </p>
      </SecretForm>
    </dialog>
  );
}
