import type { Caller } from '../../schemas/caller.js';
import type { Scope } from '../store/tables/table.js';
import { RequestError } from '../support/errors.js';
import { nameMatcher } from '../support/globs.js';
import type { Context, ServedRepo } from './context.js';

/** Undefined for the roles that see everything. */
export function scopeOf({ role, name, lanes = [], repos = [] }: Caller): Scope | undefined {
  return role === 'agent' ? { caller: name, lanes, repos } : undefined;
}

/** An operator by a token or by the key. With no tokens, any other caller may well be the agent. */
export function isProvenOperator({ role, has_key }: Caller): boolean {
  return role === 'operator' && has_key !== false;
}

/** Refuses a caller of a service with no tokens who sent no key. `what` begins the sentence. */
export function requireKey({ has_key }: Caller, what: string): void {
  if (has_key !== false) return;
  throw new RequestError(
    401,
    `${what} needs the operator's key. Run \`loopgate token\` where the service was started, and send what it prints in the header Authorization: Bearer KEY.`,
  );
}

function mayUse(caller: Caller, what: 'lanes' | 'repos', id: string): boolean {
  return caller.role !== 'agent' || nameMatcher(caller[what] ?? [])(id);
}

export function requireOwn(caller: Caller, { lane, repo }: { lane?: string; repo?: string }): void {
  if (repo && !mayUse(caller, 'repos', repo))
    throw new RequestError(403, `The repo ${repo} is not among this token's repos.`);
  if (lane && !mayUse(caller, 'lanes', lane))
    throw new RequestError(403, `The lane ${lane} is not among this token's lanes.`);
}

export function reposOf(context: Context, caller: Caller): string[] {
  return [...context.repos.keys()].filter((name) => mayUse(caller, 'repos', name));
}

/** The repo that a caller names, or the only one that it could mean. */
export function chooseRepo(context: Context, caller: Caller, name?: string): ServedRepo {
  requireOwn(caller, { repo: name });
  const named = name === undefined ? undefined : context.repos.get(name);
  if (named) return named;
  const names = reposOf(context, caller);
  const choices = names.slice(0, 20).join(', ') || 'none';
  if (name !== undefined) throw new RequestError(404, `There is no repo named ${name}. The repos are: ${choices}.`);
  const only = names.length === 1 && context.repos.get(names[0] ?? '');
  if (only) return only;
  throw new RequestError(400, `repo is required, since there is not just one. The repos are: ${choices}.`);
}

/** The record, or a 404 that says "There is no `what`." */
export function found<T>(record: T | undefined, what: string): T {
  if (record === undefined) throw new RequestError(404, `There is no ${what}.`);
  return record;
}
