import { realpath, stat } from 'node:fs/promises';
import type { SetupSettings } from '../network/addresses.js';

/**
 * What a program that works on the machine itself may touch, such as an agent. Of several paths that cover a file, the
 * deepest decides, and of equal ones the strictest. Links are followed, and a path that does not exist is passed over.
 */
export interface Walls {
  /** All else is as it is outside. Otherwise all else is read-only, and the program gets a temporary folder of its own. */
  keepsMachine: boolean;
  writable: readonly string[];
  readOnly: readonly string[];
  hidden: readonly string[];
  /** Holds it to the network of a `setup` with these settings. Default: it has the machine's network. */
  setup?: SetupSettings;
}

export interface WallBuilder {
  /** Tests the walls, and throws a `SetupError` where they do not hold. */
  check(): Promise<void>;
  /** `scratch` is a folder that the walls hide, in which the sandbox may keep the program's temporary files. */
  confine(launch: Launch, walls: Walls, scratch: string): Promise<Confined>;
}

/** A program, as it is started with no shell. */
export interface Launch {
  command: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** A program with walls around it. It can see and signal no process outside them. */
export interface Confined extends Launch {
  /** Once it has ended: whether the walls were built. If not, the program never ran, and the output says why. */
  hasStarted(): boolean;
  /** For a `setup` that failed with this output: what was refused and how to allow it, where that may be the cause. */
  adviceOn?(output: string): string | undefined;
  /** Call it once the program has ended. */
  close(): Promise<void>;
}

export interface PathRule {
  /** With no link in it. */
  path: string;
  access: 'writable' | 'readOnly' | 'hidden';
  isFolder: boolean;
}

/** One rule for each path that exists, with the outer paths first. */
export async function rulesOf(walls: Walls): Promise<PathRule[]> {
  const rules = new Map<string, PathRule>();
  for (const access of ['writable', 'readOnly', 'hidden'] as const) {
    const paths = await Promise.all(walls[access].map((path) => realpath(path).catch(() => undefined)));
    for (const path of paths) {
      const found = path && (await stat(path).catch(() => undefined));
      if (found) rules.set(path, { path, access, isFolder: found.isDirectory() });
    }
  }
  return [...rules.values()].sort((a, b) => a.path.length - b.path.length);
}
