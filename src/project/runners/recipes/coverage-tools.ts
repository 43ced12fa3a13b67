import type { Project } from '../../trees/project.js';
import { settingsIn } from '../settings.js';

const WRAPPED =
  /^(?:npx\s+)?(c8|nyc)(\s.*?)(?<=\s)(?=(?:node|tsx|ava|_?mocha|tape?|jest|vitest|npm|pnpm|yarn)(?:\s|$))/;
const GATE_FLAG = /\s--(100|check-coverage)(=true)?(?=\s)/g;
const SETTINGS: Record<string, RegExp> = {
  c8: /^\.(c8|nyc)rc(\.json)?$/,
  nyc: /^(\.nycrc(\.\w+)?|nyc\.config\.[cm]?js)$/,
};

/** A step without the c8 or nyc that is around it, and whether that tool fails the step for too little coverage. */
export async function coverageToolIn(
  step: string,
  project: Project,
): Promise<{ rest: string; coverageTool?: { name: string; isGate: boolean } }> {
  const [wrapper, name = '', flags = ''] = WRAPPED.exec(step) ?? [];
  if (!wrapper) return { rest: step };
  const settings = await settingsIn(project, SETTINGS[name] ?? '', name);
  const ungated = flags.replace(GATE_FLAG, '');
  const isGate = ungated !== flags || ['check-coverage', 'checkCoverage', '100'].some((key) => settings[key]);
  // nyc may be what loads the compiler that the tests need.
  const loadsCode = name === 'nyc' && (settings.require !== undefined || /\s(--require|-i)\b/.test(flags));
  const kept = loadsCode ? `nyc --check-coverage=false${ungated}` : '';
  return { rest: kept + step.slice(wrapper.length), coverageTool: { name, isGate } };
}
