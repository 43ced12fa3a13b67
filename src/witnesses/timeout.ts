/** When the gate gives up on a backend that keeps its own time: a moment later, so that the backend names the cause. */
export function gateTimeout(ownTimeoutMs: number): number {
  return Math.ceil(ownTimeoutMs) + 1000;
}
