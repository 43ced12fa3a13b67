import { useEffect, useState } from 'preact/hooks';
import { type ApiError, apiEvents, type Query, read, withQuery } from './api.js';

export const REFRESH_MS = 5000;
const HIDDEN_REFRESH_MS = 60_000;

/** After a failed refresh both are set: the last good data, and why there is none newer. */
export interface Live<T> {
  data?: T;
  error?: ApiError;
  loadedAt?: Date;
}

interface Pace {
  /** Null loads once, and then only when the load fails, `version` changes or the page alters something. */
  everyMs?: number | null;
  version?: string;
}

/** Keeps `load`'s result fresh. `key` names what is loaded: data is never shown under another key. */
export function useLoaded<T>(key: string, load: () => Promise<T>, pace: Pace = {}): Live<T> {
  const { everyMs = REFRESH_MS, version } = pace;
  const [state, setState] = useState<Live<T> & { key: string }>({ key });

  useEffect(() => {
    let latest = 0;
    let timer: number | undefined;

    async function refresh(): Promise<void> {
      clearTimeout(timer);
      const mine = ++latest;
      const result: Live<T> = await load().then(
        (data) => ({ data, error: undefined, loadedAt: new Date() }),
        (error: ApiError) => ({ error }),
      );
      if (mine !== latest) return;
      setState((before) => ({ ...(before.key === key && before), ...result, key }));
      const wait = result.error ? Math.max(REFRESH_MS, result.error.retryAfterMs || 0) : everyMs;
      if (wait !== null) timer = setTimeout(refresh, Math.max(wait, document.hidden ? HIDDEN_REFRESH_MS : 0));
    }

    const listening = new AbortController();
    const { signal } = listening;
    apiEvents.addEventListener('change', refresh, { signal });
    document.addEventListener('visibilitychange', () => document.hidden || refresh(), { signal });
    refresh();
    return () => {
      latest++;
      clearTimeout(timer);
      listening.abort();
    };
  }, [key, everyMs, version]);

  return state.key === key ? state : {};
}

export function useLive<T>(path: string, query?: Query, pace?: Pace): Live<T> {
  const url = withQuery(path, query);
  return useLoaded(url, () => read<T>(url), pace);
}
