import type { FsReadRestrictionConfig, FsWriteRestrictionConfig } from '@anthropic-ai/sandbox-runtime';
import { isWithin } from '../toolchains.js';
import type { Place } from '../view.js';
import type { PathRule } from '../walls.js';

/** The walls of one program, on either system. */
export interface Plan {
  /** The outer paths first. */
  rules: readonly PathRule[];
  /** What no rule covers is read-only otherwise. */
  isRestWritable: boolean;
  /** A list holds the loopback ports that a `setup` may use. */
  network: 'machine' | 'loopback' | readonly number[];
  /** Judged code is killed outright. Any other program is given terminals, and time to end. */
  job?: { hidesRoot?: boolean; shown: readonly Place[] };
}

export interface Division {
  /** The rules that the library is given, in its own terms. */
  files: { readConfig: FsReadRestrictionConfig; writeConfig: FsWriteRestrictionConfig };
  given: PathRule[];
  /** Those that it would get wrong. They go after its own, the outer paths first. */
  added: PathRule[];
}

const OPENNESS = { hidden: 0, readOnly: 1, writable: 2 };
const GLOB = /[*?[\]]/;

/**
 * The library takes a path with `[` or `*` for a pattern. It also lets a denial inside an opening beat any opening
 * further in, so it can open a path only once on the way down from the root.
 */
export function divide({ rules, isRestWritable }: Plan): Division {
  const root: PathRule = { path: '/', access: isRestWritable ? 'writable' : 'readOnly', isFolder: true };
  const given: PathRule[] = [];
  const added: PathRule[] = [];
  const kept = [root];
  const opened = new Set(isRestWritable ? [root] : []);
  const above = (rule: PathRule): PathRule[] => kept.filter((one) => one !== rule && isWithin(one.path, rule.path));
  for (const rule of rules) {
    const parent = above(rule).at(-1) ?? root;
    if (parent.access === rule.access) continue;
    const opens = OPENNESS[rule.access] > OPENNESS[parent.access];
    if (opens || opened.has(parent)) opened.add(rule);
    kept.push(rule);
    (GLOB.test(rule.path) || added.includes(parent) || (opens && opened.has(parent)) ? added : given).push(rule);
  }
  const pathsOf = (access: PathRule['access']): string[] =>
    [root, ...given].flatMap((rule) => (rule.access === access ? rule.path : []));
  const exceptionsTo = (access: PathRule['access']): string[] =>
    given.flatMap((rule) =>
      rule.access !== access && above(rule).some((one) => one.access === access) ? rule.path : [],
    );
  const readConfig = { denyOnly: pathsOf('hidden'), allowWithinDeny: exceptionsTo('hidden') };
  const writeConfig = { allowOnly: pathsOf('writable'), denyWithinAllow: exceptionsTo('writable') };
  return { files: { readConfig, writeConfig }, given, added };
}
