import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Failure } from '../parts/layout.js';

export function SignIn({ problem, onToken }: { problem?: string; onToken(token: string): void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const typed = String(new FormData(event.currentTarget as HTMLFormElement).get('token'));
    onToken(typed.trim().replace(/^Bearer\s+/i, ''));
  }

  return (
    <main class="sign-in">
      <form class="card padded" onSubmit={submit}>
        <img src="assets/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to loopgate</h1>
        <p class="muted">
          Use a secret from <code>tokens</code> in this service's <code>loopgate.yaml</code>. It is kept until this tab
          closes.
        </p>
        <label class="field">
          Token
          <input ref={field} name="token" type="password" autocomplete="current-password" required />
        </label>
        {problem && <Failure>{problem}</Failure>}
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
