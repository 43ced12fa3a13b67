import type { SandboxKind } from '../../../schemas/witness.js';
import { SandboxError, type SandboxProblem } from './problems.js';
import type { Sandbox } from './sandbox.js';
import type { WallBuilder } from './walls.js';

export const DEFAULT_SANDBOX: SandboxKind = process.platform === 'darwin' ? 'sandbox-runtime' : 'bubblewrap';

/** `hidden` holds the paths that no job may see. */
export async function sandboxOf(kind: SandboxKind, hidden: readonly string[]): Promise<Sandbox> {
  return (await walledOf(kind, hidden)) ?? (await import('./none.js')).createNoSandbox();
}

/** Undefined for the kind that has no walls. */
export function wallBuilderOf(kind: SandboxKind): Promise<WallBuilder | undefined> {
  return walledOf(kind, []);
}

/** Tries the walls. Undefined where they hold, or there are none. */
export async function findSandboxProblem(kind: SandboxKind): Promise<SandboxProblem | undefined> {
  try {
    await (await wallBuilderOf(kind))?.check();
    return undefined;
  } catch (error) {
    if (error instanceof SandboxError) return error.problem;
    throw error;
  }
}

async function walledOf(kind: SandboxKind, hidden: readonly string[]): Promise<(Sandbox & WallBuilder) | undefined> {
  if (kind === 'bubblewrap') return new (await import('./bubblewrap.js')).Bubblewrap(hidden);
  return kind === 'none' ? undefined : new (await import('./runtime/runtime.js')).SandboxRuntime(hidden);
}
