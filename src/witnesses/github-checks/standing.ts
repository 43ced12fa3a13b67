import type { CheckRun, CheckSuite, Reported, WorkflowRun } from './fetch.js';
import { type Check, FAILED, PENDING } from './judge.js';

const ACTIONS_APP_ID = 15_368;
const CALLED_OFF = ['cancelled', 'stale'];

/** The checks that stand for a commit now: those that nothing later replaced, and workflows that no job speaks for. */
export function standingChecks(reported: Reported): Check[] {
  const workflows = new Map(reported.workflows?.map((workflow) => [workflow.check_suite_id, workflow]));
  const laterRunsOf = (suite?: number): WorkflowRun[] => {
    const workflow = workflows.get(suite);
    return workflow ? [...workflows.values()].filter((later) => follows(later, workflow)) : [];
  };
  const isReplaced = (run: CheckRun): boolean => {
    const reruns = laterRunsOf(run.check_suite?.id);
    const rerunSuites = reruns.map(({ check_suite_id }) => check_suite_id);
    return reruns.some(isPending) || reported.runs.some((later) => replaces(later, run, rerunSuites));
  };
  const isSuiteReplaced = (suite: CheckSuite): boolean => {
    if (workflows.has(suite.id)) return laterRunsOf(suite.id).some((later) => stateOf(later) !== 'skipped');
    const isFollowed = reported.suites.some(({ id, app }) => id > suite.id && app?.id === suite.app?.id);
    return isFollowed && CALLED_OFF.includes(stateOf(suite));
  };

  return [
    ...reported.runs
      .filter((run) => !isReplaced(run))
      .map((run) => ({ name: run.name, state: stateOf(run), note: run.output?.title, url: run.html_url })),
    ...reported.suites
      .filter((suite) => !isSuiteReplaced(suite))
      .flatMap((suite) => unspokenFor(suite, workflows.get(suite.id), reported) ?? []),
    ...reported.statuses.map(({ context, state, description, target_url }) => ({
      name: context,
      state,
      note: description,
      url: target_url,
    })),
  ];
}

/** Whether a job of GitHub Actions is among the runs. */
export function hasActionsAnswered({ runs }: Reported): boolean {
  return runs.some(isFromActions);
}

/** GitHub makes a suite for each installed app at a push. That of an app with nothing to say stays queued for ever. */
export function hasSilentApp({ suites, runs }: Reported): boolean {
  return suites.some((suite) => isPending(suite) && !runs.some(({ check_suite }) => check_suite?.id === suite.id));
}

/** A suite that failed, or a workflow that is under way, where none of its jobs shows that. */
function unspokenFor(suite: CheckSuite, workflow: WorkflowRun | undefined, reported: Reported): Check | undefined {
  const state = stateOf(workflow ?? suite);
  const jobs = reported.runs.filter(({ check_suite }) => check_suite?.id === suite.id).map(stateOf);
  const check = { name: workflow?.name ?? suite.app?.name ?? 'a check suite', state, url: workflow?.html_url };
  if (FAILED.includes(state) && !jobs.some((job) => FAILED.includes(job))) {
    const note = jobs.length === 0 ? 'No job started, as with a workflow file that is not valid.' : undefined;
    return { ...check, note };
  }
  const isWorkflow = reported.workflows ? workflow !== undefined : isFromActions(suite);
  return isWorkflow && PENDING.includes(state) && !jobs.some((job) => PENDING.includes(job)) ? check : undefined;
}

/** A push and its pull request start one workflow twice at once, on different code, so neither replaces the other. */
function follows(later: WorkflowRun, run: WorkflowRun): boolean {
  if (later.workflow_id !== run.workflow_id || later.id <= run.id) return false;
  const overlaps = Date.parse(later.created_at ?? '') < Date.parse(run.updated_at ?? '');
  return later.event === run.event || !(overlaps || isPending(run));
}

/**
 * The newest run of a name stands, in one suite and among the runs of one workflow. Other suites may be other
 * workflows with a job of the same name, so there a later run replaces only one that was called off.
 */
function replaces(later: CheckRun, run: CheckRun, rerunSuites: readonly (number | undefined)[]): boolean {
  if (later.name !== run.name || later.app?.id !== run.app?.id || (later.id ?? 0) <= (run.id ?? 0)) return false;
  if (later.check_suite?.id === run.check_suite?.id) return true;
  if (stateOf(later) === 'skipped') return false;
  return CALLED_OFF.includes(stateOf(run)) || rerunSuites.includes(later.check_suite?.id);
}

function stateOf({ status = 'queued', conclusion }: { status?: string; conclusion?: string }): string {
  return status === 'completed' ? (conclusion ?? status) : status;
}

function isPending(run: CheckSuite | WorkflowRun): boolean {
  return PENDING.includes(stateOf(run));
}

function isFromActions({ app }: CheckRun | CheckSuite): boolean {
  return app?.slug === 'github-actions' || app?.id === ACTIONS_APP_ID;
}
