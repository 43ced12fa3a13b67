import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Caller } from '../schemas/caller.js';
import { type ApiError, apiEvents, read, tabToken } from './lib/api.js';
import { REFRESH_MS } from './lib/live.js';
import { Failure } from './parts/layout.js';
import { Shell } from './shell.js';
import { SignIn } from './views/sign-in.js';

// Node takes 16 KiB of headers in all.
const LONGEST_TOKEN = 16_000;
const TOO_LONG = 'That is too long to be a token.';

type Access =
  | { state: 'unknown'; problem?: string }
  | { state: 'signed-out'; problem?: string }
  | { state: 'signed-in'; caller: Caller };

/** Finds out who is calling, and asks for a token where the service wants one. */
export function App(): VNode {
  const [access, setAccess] = useState<Access>({ state: 'unknown' });
  const retry = useRef<number | undefined>(undefined);

  function signOut(problem?: string): void {
    clearTimeout(retry.current);
    tabToken.clear();
    document.title = 'Sign in · loopgate';
    setAccess({ state: 'signed-out', problem });
  }

  function identify(): void {
    const sentToken = tabToken.get() !== null;
    read<Caller>('whoami').then(
      (caller) => setAccess({ state: 'signed-in', caller }),
      (error: ApiError) => {
        if (error.status === 401) return signOut(sentToken ? 'The service does not know that token.' : undefined);
        if (sentToken && (error.status === 431 || error.status === 400)) return signOut(TOO_LONG);
        setAccess({ state: 'unknown', problem: error.message });
        retry.current = setTimeout(identify, Math.max(REFRESH_MS, error.retryAfterMs || 0));
      },
    );
  }

  function signIn(token: string): void {
    if (token.length > LONGEST_TOKEN) {
      signOut(TOO_LONG);
    } else if (/^[!-~]+$/.test(token)) {
      tabToken.set(token);
      identify();
    } else {
      signOut('A token has only ASCII letters, digits and punctuation, with no spaces.');
    }
  }

  useEffect(identify, []);

  useEffect(() => {
    if (access.state !== 'signed-in') return undefined;
    const expire = (): void => signOut('The service no longer accepts this sign-in.');
    apiEvents.addEventListener('unauthorized', expire);
    return () => apiEvents.removeEventListener('unauthorized', expire);
  }, [access.state]);

  if (access.state === 'signed-out') return <SignIn problem={access.problem} onToken={signIn} />;
  if (access.state === 'signed-in') {
    return <Shell caller={access.caller} onSignOut={tabToken.get() ? () => signOut() : undefined} />;
  }
  return (
    <main class="sign-in">
      {access.problem ? <Failure>{access.problem} Trying again…</Failure> : <p class="loading">Connecting…</p>}
      {access.problem && tabToken.get() && (
        <button type="button" onClick={() => signOut()}>
          Use another token
        </button>
      )}
    </main>
  );
}
