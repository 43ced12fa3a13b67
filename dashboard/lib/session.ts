import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Role } from '../../schemas/caller.js';

export interface Notice {
  text: string;
  failed?: boolean;
}

export interface Session {
  role: Role;
  announce(notice: Notice): void;
  /** Only while the service has an operator's key, and this tab does not. */
  askForKey?(): void;
}

export const SessionContext = createContext<Session>({ role: 'reader', announce() {} });

export function useSession(): Session {
  return useContext(SessionContext);
}
