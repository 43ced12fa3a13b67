import { StateFile } from '../../client/state-file.js';
import { digest } from '../../support/digest.js';
import type { HookCall } from './call.js';
import type { HookSession } from './session.js';
import type { SessionVariables } from './variables.js';

interface Owners {
  sessions: string[];
  windows: number[];
}

/**
 * Whether this session works on the goal in LOOPGATE_GOAL. The first to show it does. A later one may have the variable
 * only from a shared daemon, so it needs an environment or a window of its own.
 */
export async function takeGoal(
  { tool, event }: HookCall,
  { commonGitDir }: HookSession,
  { goal, url, areOwn, window }: SessionVariables,
): Promise<boolean> {
  const file = new StateFile<Owners>({ gitDir: commonGitDir }, `owners-${digest([tool, url, goal])}`);
  const { sessions = [], windows = [] } = (await file.read()) ?? {};
  if (sessions.includes(event.session)) return true;
  const isNewWindow = window !== undefined && !windows.includes(window);
  if (sessions.length > 0 && !areOwn && !isNewWindow) return false;
  const owners = { sessions: [...sessions, event.session], windows: isNewWindow ? [...windows, window] : windows };
  // A git folder that cannot be written must not lift the gate.
  await file.write(owners).catch(() => {});
  return true;
}
