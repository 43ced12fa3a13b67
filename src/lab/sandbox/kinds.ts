import type { SandboxKind } from '../../../schemas/witness.js';
import type { WallBuilder } from './walls.js';

export const DEFAULT_SANDBOX: SandboxKind = 'bubblewrap';

/** Undefined for the kind that has no walls. */
export async function wallBuilderOf(kind: SandboxKind): Promise<WallBuilder | undefined> {
  return kind === 'none' ? undefined : new (await import('./bubblewrap.js')).Bubblewrap([]);
}
