import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Caller } from '../schemas/caller.js';
import { type ApiError, apiEvents, read, tabToken } from './lib/api.js';
import { REFRESH_MS } from './lib/live.js';
import { Failure } from './parts/layout.js';
import { Shell } from './shell.js';
import { SignIn } from './views/sign-in.js';

type Access =
  | { state: 'unknown'; problem?: string }
  | { state: 'signed-out'; problem?: string }
  | { state: 'signed-in'; caller: Caller };

/** Finds out who is calling, and asks for a token where the service wants one. */
export function App(): VNode {
  const [access, setAccess] = useState<Access>({ state: 'unknown' });

  function signOut(problem?: string): void {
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
        setAccess({ state: 'unknown', problem: error.message });
        setTimeout(identify, Math.max(REFRESH_MS, error.retryAfterMs || 0));
      },
    );
  }

  function signIn(token: string): void {
    if (/^[!-~]+$/.test(token)) {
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
  return <main class="sign-in">{access.problem && <Failure>{access.problem} Trying again…</Failure>}</main>;
}
