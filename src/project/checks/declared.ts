import { posix } from 'node:path';
import { shellLine } from '../../support/shell.js';
import { scriptsIn } from '../commands/scripts.js';
import { trace } from '../commands/trace.js';
import { manifestOf, valueAt } from '../trees/manifests.js';
import type { Project } from '../trees/project.js';
import type { Candidate } from './candidate.js';
import { checkerIn, kindOfName } from './checkers.js';
import { SHIPS, STAYS_UP } from './obstacles.js';

const NO_CHECK =
  /(?<![a-z])(clean|staged|commit|init|setup|install|gen(erate)?|update|inspect|analy[sz]e|debug)(?![a-z])/i;
const MENDS = /(?<![a-z])(fix|write|apply)(?![a-z])/i;
const USUAL_TARGETS = ['lint', 'typecheck', 'type-check', 'types', 'format-check', 'fmt-check', 'check-format', 'vet'];

/** The package scripts whose name says that they check, and those that only start known checkers. */
export async function scriptCandidates(project: Project, folder: string): Promise<Candidate[]> {
  const scripts = await scriptsIn(project, folder);
  const found: Candidate[] = [];
  for (const name of scripts.keys()) {
    const isHook =
      /^(pre|post)/.test(name) && (scripts.has(name.replace(/^(pre|post)/, '')) || !/^prettier/.test(name));
    if (isHook || name === 'test' || [SHIPS, STAYS_UP, NO_CHECK].some((pattern) => pattern.test(name))) continue;
    const line = `npm run ${shellLine([name])}`;
    const kind = kindOfName(name);
    const own = (await trace(line, project, folder)).slice(1);
    const isCheck = kind ?? (!MENDS.test(name) && own.length > 0 && own.every(({ runs }) => checkerIn(runs)));
    // The variants of a build are for `build` or the workflow to call.
    if (!isCheck || (kind === 'build' && !/^(build|compile)$/.test(name) && scripts.has('build'))) continue;
    const inPackage = folder === '.' ? name : `${posix.basename(folder)}-${name}`;
    found.push({ name: inPackage, line, folder, isImplied: MENDS.test(name) });
  }
  return found;
}

export async function makeCandidates(project: Project): Promise<Candidate[]> {
  const [makefile = ''] = project.matching(/^(GNUm|[mM])akefile$/);
  const targets = new Set((await project.text(makefile)).match(/^[\w-]+(?=:(?!=))/gm));
  return USUAL_TARGETS.filter((name) => targets.has(name)).map((name) => ({ name, line: `make ${name}`, folder: '.' }));
}

/** The checkers that the project has settings for. */
export async function settingsCandidates(project: Project): Promise<Candidate[]> {
  const manifest = manifestOf('pyproject.toml', await project.text('pyproject.toml'));
  const others = (await Promise.all(['setup.cfg', 'tox.ini'].map((file) => project.text(file)))).join('\n');
  const hooks = await project.text('.pre-commit-config.yaml');
  const has = (tool: string, file = /^$/): boolean =>
    valueAt(manifest, ['tool', ...tool.split('.')]) !== undefined ||
    new RegExp(`^\\[(tool:)?${tool}\\]`, 'm').test(others) ||
    project.matching(file).length > 0;
  const ruffSettings = (await project.text('ruff.toml')) + (await project.text('.ruff.toml'));
  const usesRuffFormat = has('ruff.format') || /^\[format\]/m.test(ruffSettings) || /\bruff-format\b/.test(hooks);
  const mypySettings = others + (await project.text('mypy.ini')) + (await project.text('.mypy.ini'));
  const namesItsFiles =
    ['files', 'packages', 'modules'].some((key) => has(`mypy.${key}`)) ||
    /^(files|packages|modules) *=/m.test(mypySettings);
  const source = project.hasFolder('src') ? 'src' : '.';
  const lines = [
    has('ruff', /^\.?ruff\.toml$/) && 'ruff check .',
    usesRuffFormat && 'ruff format --check .',
    has('mypy', /^\.?mypy\.ini$/) && (namesItsFiles ? 'mypy' : `mypy ${source}`),
    has('pyright', /^pyrightconfig\.json$/) && 'pyright',
    has('basedpyright') && 'basedpyright',
    has('black') && 'black --check .',
    has('isort', /^\.isort\.cfg$/) && 'isort --check .',
    has('flake8', /^\.flake8$/) && 'flake8 --extend-exclude .venv',
    has('pylint', /^\.?pylintrc$/) && `pylint --recursive y --ignore .venv ${source}`,
    project.matching(/^\.golangci\.\w+$/).length > 0 && 'golangci-lint run',
    hooks !== '' && 'pre-commit run',
  ];
  return lines.flatMap((line) => (line ? { name: '', line, folder: '.', isImplied: true } : []));
}
