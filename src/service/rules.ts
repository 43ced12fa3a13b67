import type { RepoConfig } from '../../schemas/config.js';
import { type Criterion, isTestKind, type Kind } from '../../schemas/turn.js';
import type { SandboxKind } from '../../schemas/witness.js';
import { digest } from '../support/digest.js';
import type { WitnessSettings } from '../witnesses/registry.js';

export interface JudgingSettings extends WitnessSettings {
  sandbox: SandboxKind;
}

const SECRET_NAME = /(^|[_-])(authorization|(api)?key|token|secret|password|cookie|sig(nature)?)($|[_-])/i;
const LOCAL_PATH = /^~?\//;

/**
 * A digest of the settings that can change a verdict on these criteria. Goals keep it, so what goes in must stay the
 * same from release to release. Secrets and local paths are left out: they differ between replicas, and get rotated.
 */
export function rulesFor(settings: JudgingSettings, repo: RepoConfig, criteria: readonly Criterion[]): string {
  const judges = criteria.map((criterion) => judgeOf(settings, repo, criterion));
  return digest([nonEmpty(repo.bookkeeping), judges]);
}

function judgeOf(settings: JudgingSettings, repo: RepoConfig, { kind, source = '' }: Criterion): unknown {
  const { witnesses = {}, kinds = {}, citations, sandbox } = settings;
  const noted = Object.entries(repo.doubts ?? {}).flatMap(([code, weight]) => (weight === 'note' ? code : []));
  const running = { sandbox, noted: noted.sort() };

  const name = kind === 'witness' && Object.hasOwn(witnesses, source) ? source : kinds[kind as Kind];
  if (name !== undefined) {
    const witness = witnesses[name];
    if (witness?.type === 'command') return [portable(witness), running];
    return witness?.type === 'dos'
      ? portable({ ...witness, command: witness.command?.split('/').at(-1) })
      : portable(witness ?? name);
  }
  if (isTestKind(kind)) return [portable({ ...repo.tests, holdout: repo.tests?.holdout && 'set' }), running];
  if (kind === 'citation-resolve') return portable(citations);
  return kind === 'verify' ? repo.trunk : undefined;
}

/** Keys are left out by name, so that one that is added to the configuration counts until someone says otherwise. */
function portable(value: unknown): unknown {
  if (Array.isArray(value)) return nonEmpty(value);
  if (value === null || typeof value !== 'object') return value;
  const entries = Object.entries(value).flatMap(([key, inner]): [string, unknown][] => {
    if (key === 'mounts' || key === 'token' || key === 'app' || inner === undefined) return [];
    if (key === 'env' || key === 'headers') return [[key, nonEmpty(masked(Object.entries(inner)))]];
    return [[key, key.endsWith('url') ? withoutCredentials(inner) : portable(inner)]];
  });
  return Object.fromEntries(entries);
}

function masked(named: [string, string][]): string[] {
  return named
    .map(([name, text]) => (SECRET_NAME.test(name) || LOCAL_PATH.test(text) ? name : `${name}=${text}`))
    .sort();
}

function withoutCredentials(address: string): unknown {
  if (!URL.canParse(address)) return address;
  const { origin, pathname, searchParams } = new URL(address);
  return [origin, pathname, masked([...searchParams])];
}

function nonEmpty<T>(list?: T[]): T[] | undefined {
  return list?.length ? list : undefined;
}
