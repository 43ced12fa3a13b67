import type { TaskKind } from '../../schemas/task-kind.js';
import type { Criterion, TestKind } from '../../schemas/turn.js';
import { configuredCriteria, distinctCriteria, kindOf } from '../client/criterion.js';
import type { Config } from '../config/schema.js';
import { asksForCheck } from '../goals/asked-to-pass.js';
import type { Session } from './session.js';

export type AgentsKind = Exclude<TaskKind, 'manual'>;

const CRITERION_OF: Record<AgentsKind, TestKind> = {
  behaviour: 'red-green',
  refactor: 'refactor',
  tests: 'tests-added',
  docs: 'docs',
  chore: 'chore',
};

/** The kind of task that these criteria are for, if one of them is a kind's. */
export function kindJudgedBy(criteria: readonly Criterion[]): AgentsKind | undefined {
  const kinds = Object.keys(CRITERION_OF) as AgentsKind[];
  return kinds.find((kind) => criteria.some((one) => kindOf(one) === CRITERION_OF[kind]));
}

/** The configuration's criteria, or else `red-green`. There are none for a repository that is known to have no tests. */
export async function usualCriteria({ client, options }: Session, repo: string): Promise<Criterion[]> {
  const hasNoTests = options.config && !options.config.repos[repo]?.tests;
  return (await configuredCriteria(client, repo)) ?? (hasNoTests ? [] : [{ kind: 'red-green' }]);
}

/**
 * Fits the usual criteria to one task. Its kind's criterion takes the place of `red-green`. A check beside that must only
 * not get worse, unless the task asks for it to pass.
 */
export function criteriaForTask(
  usual: readonly Criterion[],
  { kind, text }: { kind: AgentsKind; text: string },
  config?: Pick<Config, 'witnesses'>,
): Criterion[] {
  if (!usual.some((one) => kindOf(one) === 'red-green')) return [...usual];
  function fitted(criterion: Criterion): Criterion {
    const { source = '', baseline } = criterion;
    if (kindOf(criterion) === 'red-green') return { kind: CRITERION_OF[kind] };
    const isCheck = baseline === 'base' || config?.witnesses?.[source]?.type === 'command';
    return isCheck ? { ...criterion, baseline: asksForCheck(text, source) ? undefined : 'base' } : criterion;
  }
  return distinctCriteria(usual.map(fitted));
}
