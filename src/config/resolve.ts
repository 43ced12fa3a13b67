import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Id } from '../../schemas/common.js';
import type { RepoConfig, TokenConfig } from '../../schemas/config.js';
import { DEFAULT_SANDBOX } from '../lab/sandbox/kinds.js';
import { sqlitePath } from '../store/database.js';
import { SetupError } from '../support/errors.js';
import { oneLine } from '../support/text.js';
import { validator } from '../validation/validator.js';
import { defaultDataDir, STORE_FILE } from './data-dir.js';
import { type Config, ConfigInput } from './schema.js';

export const checkConfig = validator(ConfigInput, 'The configuration');

const DEFAULT_PORT = 8787;

/** Checks a configuration and fills in its defaults. Paths are relative to `folder`, which is also the default repo. */
export function resolveConfig(written: unknown, folder: string): Config {
  const { value: input, fault } = checkConfig(written);
  if (!input) throw new SetupError(fault);
  const at = (path: string): string => resolve(folder, path.replace(/^~(?=\/|$)/, homedir));
  const data_dir = input.data_dir === undefined ? defaultDataDir(resolve(folder)) : at(input.data_dir);
  const store = input.store ?? `sqlite:${join(data_dir, STORE_FILE)}`;
  const storeFile = sqlitePath(store);
  const named = Object.keys(input.repos ?? {}).length > 0 ? input.repos : { default: { path: folder } };
  const repos = mapNamed('repos', named, (repo, name) => resolveRepo(repo, `repos.${name}`, at));
  const witnesses = mapNamed('witnesses', input.witnesses, (witness) =>
    witness.type === 'dos' && witness.command?.includes('/') ? { ...witness, command: at(witness.command) } : witness,
  );
  return {
    ...input,
    listen: { host: input.listen?.host ?? '127.0.0.1', port: input.listen?.port ?? DEFAULT_PORT },
    store: storeFile ? `sqlite:${at(storeFile)}` : store,
    data_dir,
    sandbox: input.sandbox ?? DEFAULT_SANDBOX,
    walls: input.walls && Object.fromEntries(Object.entries(input.walls).map(([key, paths]) => [key, paths.map(at)])),
    tokens: (input.tokens ?? []).map((token, index, all) => resolveToken(token, index, all, Object.keys(repos))),
    repos,
    witnesses,
    secretVariables: [],
    formerHome: input.data_dir === undefined ? resolve(folder) : undefined,
  };
}

function mapNamed<T>(
  key: string,
  named: Record<string, T> | undefined,
  change: (value: T, name: string) => T,
): Record<string, T> {
  const isId = new RegExp(Id.pattern ?? '');
  const entries = Object.entries(named ?? {}).map(([name, value]) => {
    if (!isId.test(name)) throw new SetupError(`${key}.${oneLine(name)}: the name must be ${Id['x-expected']}.`);
    return [name, change(value, name)];
  });
  return Object.fromEntries(entries);
}

function resolveRepo({ path, url, tests, ...rest }: RepoConfig, key: string, at: (path: string) => string): RepoConfig {
  if (!path === !url) throw new SetupError(`${key} needs either a path or a url${path ? ', not both' : ''}.`);
  return {
    ...rest,
    ...(path && { path: at(path) }),
    // With no colon before its first slash, git reads a URL as a path.
    ...(url && { url: /^[^/]*:/.test(url) ? url : at(url) }),
    ...(tests && { tests: { ...tests, holdout: tests.holdout && at(tests.holdout), mounts: tests.mounts?.map(at) } }),
  };
}

function resolveToken(token: TokenConfig, index: number, all: TokenConfig[], repos: string[]): TokenConfig {
  const key = `tokens[${index}]`;
  for (const field of ['name', 'secret'] as const) {
    const first = all.findIndex((other) => other[field] === token[field]);
    if (first < index) throw new SetupError(`${key}.${field} is the same as that of tokens[${first}].`);
  }
  if (token.role !== 'agent') {
    if (token.lanes || token.repos)
      throw new SetupError(`${key} cannot have lanes or repos: they limit only an agent.`);
    return token;
  }
  const unknown = token.repos?.find((name) => !name.includes('*') && !repos.includes(name));
  if (unknown) throw new SetupError(`${key}.repos names ${unknown}, which is not under repos.`);
  if (!token.repos && repos.length > 1)
    throw new SetupError(`${key}.repos is required, since there are several repos.`);
  return { ...token, lanes: token.lanes ?? [], repos: token.repos ?? repos };
}
