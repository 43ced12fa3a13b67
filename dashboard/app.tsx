import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Caller } from '../schemas/caller.js';
import { type ApiError, apiEvents, read, tabToken, takeKeyFromLink } from './lib/api.js';
import { REFRESH_MS } from './lib/live.js';
import { Failure } from './parts/layout.js';
import { Shell } from './shell.js';
import { KeyPrompt, SignIn } from './views/sign-in.js';

// Node takes 16 KiB of headers in all.
const LONGEST_TOKEN = 16_000;
const TOO_LONG = 'That is too long to be a token.';
const WRONG_KEY = "That is not this service's key.";

type Access =
  | { state: 'unknown'; problem?: string }
  | { state: 'signed-out'; problem?: string }
  | { state: 'signed-in'; caller: Caller; prompt?: { problem?: string } };

/** Whether the service has an operator's key, and so shows most things to anyone. */
function hasOpenViews(access: Access): access is Extract<Access, { state: 'signed-in' }> {
  return access.state === 'signed-in' && access.caller.has_key !== undefined;
}

/** Finds out who is calling, and asks for a token where the service wants one. The key is asked for only once it is needed. */
export function App(): VNode {
  const [access, setAccess] = useState<Access>({ state: 'unknown' });
  const retry = useRef<number | undefined>(undefined);

  function signOut(problem?: string): void {
    clearTimeout(retry.current);
    tabToken.clear();
    // With no key the view stays, and with it whatever was typed there.
    setAccess((before) =>
      hasOpenViews(before)
        ? { ...before, caller: { ...before.caller, has_key: false }, prompt: problem ? { problem } : undefined }
        : { state: 'signed-out', problem },
    );
  }

  /** `refused`: a token was just turned down, and this finds out what the service shows without it. */
  function identify(refused = false): void {
    clearTimeout(retry.current);
    const sentToken = tabToken.get() !== null;
    read<Caller>('whoami').then(
      (caller) => setAccess({ state: 'signed-in', caller, prompt: refused ? { problem: WRONG_KEY } : undefined }),
      (error: ApiError) => {
        if (error.status === 401 && sentToken) {
          tabToken.clear();
          return identify(true);
        }
        if (error.status === 401) return signOut(refused ? 'The service does not know that token.' : undefined);
        if (sentToken && (error.status === 431 || error.status === 400)) return signOut(TOO_LONG);
        setAccess((before) =>
          hasOpenViews(before)
            ? { ...before, prompt: { problem: error.message } }
            : { state: 'unknown', problem: error.message },
        );
        retry.current = setTimeout(() => identify(refused), Math.max(REFRESH_MS, error.retryAfterMs || 0));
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

  function showPrompt(isShown: boolean): void {
    setAccess((before) =>
      hasOpenViews(before) ? { ...before, prompt: isShown ? (before.prompt ?? {}) : undefined } : before,
    );
  }

  useEffect(() => {
    // In a tab that is already open, a sign-in link changes only the fragment.
    function followLink(): boolean {
      const key = takeKeyFromLink();
      if (key) signIn(key);
      return Boolean(key);
    }
    if (!followLink()) identify();
    addEventListener('hashchange', followLink);
    return () => removeEventListener('hashchange', followLink);
  }, []);

  useEffect(() => {
    if (access.state === 'signed-out') document.title = 'Sign in · loopgate';
    if (access.state !== 'signed-in') return undefined;
    const onRefusal = (): void =>
      tabToken.get() ? signOut('The service no longer accepts this sign-in.') : showPrompt(true);
    apiEvents.addEventListener('unauthorized', onRefusal);
    return () => apiEvents.removeEventListener('unauthorized', onRefusal);
  }, [access.state]);

  // What a view holds depends on the key.
  const hasKey = hasOpenViews(access) ? access.caller.has_key : undefined;
  const hadKey = useRef(hasKey);
  useEffect(() => {
    if (hadKey.current !== undefined) apiEvents.dispatchEvent(new Event('change'));
    hadKey.current = hasKey;
  }, [hasKey]);

  if (access.state === 'signed-out') return <SignIn problem={access.problem} onToken={signIn} />;
  if (access.state === 'signed-in') {
    return (
      <>
        <Shell caller={access.caller} onSignOut={() => signOut()} onAskForKey={() => showPrompt(true)} />
        {access.prompt && (
          <KeyPrompt problem={access.prompt.problem} onToken={signIn} onClose={() => showPrompt(false)} />
        )}
      </>
    );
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
