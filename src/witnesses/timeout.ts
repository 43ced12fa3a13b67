/** For a backend that runs judged code. Each run has a limit of its own, so this only ends a verdict that is stuck. */
export const BACKSTOP_MS = 7 * 24 * 3_600_000;

/** When the gate gives up on a backend that keeps its own time: a moment later, so that the backend names the cause. */
export function gateTimeout(ownTimeoutMs: number): number {
  return Math.ceil(ownTimeoutMs) + 1000;
}
