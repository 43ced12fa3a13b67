import type { HookEvent } from './event.js';
import type { ToolName } from './tools.js';

/** One call of the hook by an agent tool. */
export interface HookCall {
  tool: ToolName;
  event: HookEvent;
  /** It comes from the plugin, and not from a project's settings. */
  isPlugin: boolean;
  snapshot?: boolean;
  /** The time in which the hook must answer. */
  seconds: number;
  signal: AbortSignal;
}
