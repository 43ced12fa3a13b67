import { posix } from 'node:path';

interface ImportSyntax {
  files: RegExp;
  line: RegExp;
  /** Whether an import line of the file `from` names the module at this path, which has no ending. */
  names(line: string, from: string, module: string): boolean;
}

const MAX_LINE = 1000;
const FOLDER_MODULE = /(^|\/)(index|__init__|mod)$/;

const SYNTAXES: ImportSyntax[] = [
  {
    files: /\.([cm]?[jt]sx?|vue|svelte)$/,
    line: /\b(from|import|require|importActual|requireActual|(un|do)?[mM]ock)\s?\(?\s?['"`]/,
    names: (line, from, module) =>
      quotedIn(line).some((name) => {
        if (name.startsWith('.')) return moduleOf(posix.join(from, '..', name)) === module;
        // An alias, such as `@/cart` or `#src/cart.js`, stands for some folder.
        return /^([@~$]\/|#|src\/)/.test(name) && endsWith(module, moduleOf(name.replace(/^[@~$]\/|^#/, '')));
      }),
  },
  {
    files: /\.py$/,
    line: /^\s*(from\s+[\w.]+\s+import|import)\s/,
    names(line, from, module) {
      const [, dots = '', parent = '', list = ''] = /^\s*(?:from\s+(\.*)([\w.]*)\s+)?import\s(.*)/.exec(line) ?? [];
      const members = list.split(',').map((member) => /[\w.]+/.exec(member)?.[0] ?? '');
      const paths = [parent, ...members.map((member) => (parent ? `${parent}.${member}` : member))];
      const folder = posix.join(from, '../'.repeat(dots.length));
      return paths
        .map((dotted) => dotted.replaceAll('.', '/'))
        .some((path) => (dots ? moduleOf(posix.join(folder, path)) === module : endsWith(module, path)));
    },
  },
  {
    files: /\.go$/,
    line: /^\s*(import\s+)?([\w.]+\s+)?"[^"]+"\s*$/,
    names: (line, _from, module) => quotedIn(line).some((name) => endsWith(name, posix.dirname(module))),
  },
  {
    files: /\.(java|kt|scala)$/,
    line: /^\s*import\s/,
    names(line, _from, module) {
      const path = /([\w.]+)[.*;\s]*$/.exec(line)?.[1]?.replaceAll('.', '/') ?? '';
      return endsWith(module, path) || (line.includes(' static ') && endsWith(module, posix.dirname(path)));
    },
  },
  {
    files: /\.rs$/,
    line: /^\s*(pub(\(\w+\))?\s+)?(use\s|mod\s+\w+;)/,
    names: (line, _from, module) => line.split(/\W+/).includes(posix.basename(module)),
  },
  {
    files: /\.rb$/,
    line: /^\s*require(_relative)?\b/,
    names: (line, from, module) =>
      quotedIn(line).some((name) => endsWith(module, name) || moduleOf(posix.join(from, '..', name)) === module),
  },
];

export function isImportLine(from: string, line: string): boolean {
  return line.length <= MAX_LINE && (syntaxOf(from)?.line.test(line) ?? false);
}

export function importLinesOf(from: string, text: string): string[] {
  // Python may set a list of names out over several lines.
  const joined = from.endsWith('.py')
    ? text.replace(/import \([^()]{0,900}\)/g, (list) => list.replaceAll('\n', ''))
    : text;
  return joined.split('\n').filter((line) => isImportLine(from, line));
}

/** Whether an import line of the file `from` loads the file `target`, as far as its text tells. */
export function lineLoads(line: string, from: string, target: string): boolean {
  const syntax = syntaxOf(from);
  return (
    from !== target && syntax !== undefined && syntax.files.test(target) && syntax.names(line, from, moduleOf(target))
  );
}

/** A file's path as imports write it: with no ending, and as its folder where it stands for that. */
export function moduleOf(path: string): string {
  return (
    path.replace(/\.([cm]?[jt]sx?|py|go|java|kt|scala|rs|rb|vue|svelte)$|\/$/, '').replace(FOLDER_MODULE, '') || '.'
  );
}

function syntaxOf(path: string): ImportSyntax | undefined {
  return SYNTAXES.find(({ files }) => files.test(path));
}

function quotedIn(line: string): string[] {
  return [...line.matchAll(/(['"`])([^'"`]+)\1/g)].map(([, , text = '']) => text);
}

function endsWith(path: string, tail: string): boolean {
  return tail !== '' && `/${path}`.endsWith(`/${tail}`);
}
