import { posix } from 'node:path';
import { PACKAGE_KEYS, PYTHON_PACKAGERS } from '../../../project/roles/checker-settings.js';
import { foldersAbove, type Layout } from '../../../project/trees/layout.js';
import { textsOf, valueAt } from '../../../project/trees/manifests.js';

type Key = string[];

interface Versions {
  before: unknown;
  after: unknown;
  head: Layout;
}

const CARGO_KEYS = ['lints', 'workspace/lints', 'workspace/exclude', 'workspace/default-members', 'package/metadata'];
const TASK_KEYS = ['tool/hatch/envs', 'tool/rye/scripts', 'tool/pixi/tasks'];
const NOT_FROM_REGISTRY = /^(?!workspace:|catalog:).*[:/]/;

/** The keys of a manifest that bear on a check, beside the scripts and runner settings that bear on tests too. */
export function checkerKeysOf(path: string, versions: Versions): Key[] {
  const namesAt = (...key: Key): string[] =>
    [versions.before, versions.after].flatMap((manifest) => Object.keys(valueAt(manifest, key) ?? {}));
  switch (posix.basename(path)) {
    case 'package.json':
      return [
        ...PACKAGE_KEYS.map((name) => [name]),
        ...swappedTools(versions),
        ...ifNarrowed(['workspaces'], path, versions),
      ];
    case 'pyproject.toml': {
      const tools = namesAt('tool').filter((name) => !PYTHON_PACKAGERS.test(name));
      return [...tools.map((name) => ['tool', name]), ...TASK_KEYS.map((key) => key.split('/'))];
    }
    case 'setup.cfg':
      return namesAt()
        .filter((section) => !/^(metadata|options)\b/.test(section))
        .map((section) => [section]);
    case 'Cargo.toml':
      return [...CARGO_KEYS.map((key) => key.split('/')), ...ifNarrowed(['workspace', 'members'], path, versions)];
    default:
      return [];
  }
}

/** The development tools of the base that now come from a folder, a URL or an alias. */
function swappedTools({ before, after }: Versions): Key[] {
  const tools = new Set([...Object.keys(valueAt(before, ['devDependencies']) ?? {}), ...PACKAGE_KEYS]);
  return ['dependencies', 'devDependencies', 'overrides', 'resolutions'].flatMap((list) =>
    textsOf(valueAt(after, [list]))
      .filter(([name, spec]) => tools.has(name) && NOT_FROM_REGISTRY.test(spec))
      .map(([name]) => [list, name]),
  );
}

/** A list of a workspace's members may grow, and may lose a member that is gone. */
function ifNarrowed(key: Key, path: string, { before, after, head }: Versions): Key[] {
  const [was = [], is = []] = [before, after].map((manifest) => [valueAt(manifest, key) ?? []].flat().map(String));
  const folders = new Set([...head.keys()].flatMap(foldersAbove));
  const isThere = (member: string): boolean => folders.has(posix.join(path, '..', member.replace(/\/?(\*.*)?$/, '')));
  const isLeftOut = was.some((member) => !is.includes(member) && isThere(member));
  return isLeftOut || is.some((member) => member.startsWith('!') && !was.includes(member)) ? [key] : [];
}
