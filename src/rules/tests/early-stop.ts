import { runnerIn } from '../../project/commands/programs.js';
import { type Step, trace, wayTo } from '../../project/commands/trace.js';
import { Project } from '../../project/trees/project.js';
import { quote } from '../../support/text.js';
import type { Rule } from '../rule.js';
import { headRun, type TestsClaim } from './claim.js';

const BAILS = /^(--bail(=[1-9].*|=true)?|-b|--exitfirst|--maxfail(=[1-9].*)?|--?fail-?fast)$/;
const LET_IT_GO_ON =
  'Tell the operator: where a failing test is excused, the test command must go on after it. Leave out flags ' +
  'such as `--bail` and `-x`, give Cargo `--no-fail-fast`, and do not join runners with `&&`.';

/** A failure that is excused must not keep other tests from running. */
export const goesOnAfterFailure: Rule<TestsClaim> = async (claim, lab) => {
  const { base, head, command, read, config } = claim;
  const hasExcusedFailure = (await headRun(claim, lab)).run.cases.some(({ status }) => status === 'failed');
  if (!hasExcusedFailure && !config.must_fail?.length) return;
  const runners = (await trace(command, Project.of(base ?? head, read))).filter(({ runs }) => runnerIn(runs));
  const step = runners.find((one, at) => bails(one) || holdsBack(one, runners[at + 1]));
  if (!step) return;
  const detail = `${quote(step.text, 100)} ends the run at a failure that is excused, so other tests may not have run.`;
  return { rejection: { outcome: 'refused', detail, findings: [], remedy: LET_IT_GO_ON } };
};

function bails({ runs }: Step): boolean {
  const { runner, args = [] } = runnerIn(runs) ?? {};
  if (runner?.name === 'cargo') return !args.includes('--no-fail-fast') && !args.includes('--lib');
  return args.some((arg) => BAILS.test(arg) || (runner?.name === 'pytest' && /^-[qvs]*x[qvs]*$/.test(arg)));
}

function holdsBack(step: Step, next: Step | undefined): boolean {
  const shared = wayTo(next);
  return next !== undefined && wayTo(step).some((one) => one.end === '&&' && !shared.includes(one));
}
