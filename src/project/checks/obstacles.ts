import { anyOf } from '../../support/patterns.js';
import { programOf } from '../commands/programs.js';
import { type Step, wayTo } from '../commands/trace.js';
import type { Candidate } from './candidate.js';
import { checkerIn, SHIPS, WRITING_FLAG } from './checkers.js';

/** Stands for a `${{ … }}` of a workflow. */
export const EXPRESSION = '$WORKFLOW_EXPRESSION';

const SHIPPING_CALL = anyOf([
  /^(semantic-release|release-it|np|gh-pages|vercel|netlify|wrangler|firebase|surge|twine|goreleaser|kubectl|helm)\b/,
  /^(aws|gcloud|az|gh|ssh|scp|rsync|terraform|flyctl|heroku|sudo)( |$)/,
  /^\S+( [^-\s]\S*)? (deploy|publish|release|upload|push)( |$)/,
]);
const STAYING_CALL = anyOf([
  /^(nodemon|serve|http-server|live-server|chokidar|onchange|watchexec|webpack-dev-server)( |$)/,
  /^\S+ (watch|serve|dev|start|preview)( |$)| --(watch\w*|serve)(=true)?( |$)/,
  /^(tsc|rollup|webpack|babel|vite) (.* )?-w( |$)|^vite$/,
]);
const NETWORK_CALL = anyOf([
  /^(curl|wget|docker|podman|codecov|coveralls|pre-commit|prek|tox|nox|snyk|govulncheck|pip-audit|safety|lychee)( |$)/,
  /^(markdown-link-check|linkinator|apt(-get)?|brew|rustup|pipx|uvx|pnpx)( |$)|^(pnpm|yarn) dlx |^go run \S+@/,
  /^(npm|pnpm|yarn|bun|pip3?|uv( pip)?|poetry|pdm|cargo|go|python3? -m pip) (install|i|ci|add|sync|get|audit|outdated|deny)( |$)/,
  /^(python3? -m|uv|poetry|hatch|pdm) build( |$)|^go mod (tidy|download)/,
]);
const GIT_CALL = /^(git|lint-staged|commitlint|changeset|husky|lefthook)( |$)| --(staged|changed|since)\b/;
const GIVEN_VARIABLE = /\$(PWD|PATH|HOME|TMPDIR|CI|UNKNOWN)\b/g;

/** Why a step that starts a program cannot be gated. */
export function obstacleOf(
  step: Step,
  { isFromWorkflow, mayMend }: Pick<Candidate, 'isFromWorkflow' | 'mayMend'>,
): string | undefined {
  const calls = [step.words, step.runs].map((words) =>
    [programOf(words).replace(/(?<=^npm)@.*/, ''), ...words.slice(1)].join(' '),
  );
  const matches = (pattern: RegExp): boolean => calls.some((call) => pattern.test(call));
  const way = wayTo(step);
  const checker = checkerIn(step.runs);
  if (way.some(({ text }) => text.includes(EXPRESSION))) return 'it needs a workflow expression';
  if (!checker && (matches(SHIPPING_CALL) || SHIPS.test(step.script ?? ''))) return 'it deploys or publishes';
  if (matches(STAYING_CALL) || way.some(({ end }) => end === '&')) return 'it watches or serves, and does not end';
  if (matches(GIT_CALL)) return 'it needs the .git folder, which a run does not have';
  // A known checker is installed by `setup`, however the project fetches it.
  if (!checker && matches(NETWORK_CALL)) return 'it needs the network';
  if (/\$\{?\w*(TOKEN|SECRET|PASSWORD|API_KEY)/.test(step.text)) return 'it needs a secret';
  if (isFromWorkflow && !step.caller && /\$[A-Z]/.test(calls.join().replace(GIVEN_VARIABLE, '')))
    return 'it needs a variable of the workflow';
  if (checker || /^(grep|rg|diff)$/.test(step.runs[0] ?? '') || step.runs.some((word) => /^(--)?check$/.test(word)))
    return undefined;
  const mends = step.runs.some((word) => WRITING_FLAG.test(word)) || /^(format|fmt|fix)$/.test(step.runs[1] ?? '');
  if (mends || mayMend) return 'it seems to rewrite files, and would then always pass';
  return undefined;
}
