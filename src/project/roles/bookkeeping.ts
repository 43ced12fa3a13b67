import { gitignoreMatcher, type Matcher, pathMatcher } from '../../support/globs.js';

// A glob also matches a folder of that name, so a bare word such as `todo` or `tasks` would swallow real source.
const USUAL = [
  '{prd,feature_list}.json',
  '{progress,claude-progress,TODO}.{txt,md}',
  'progress.log',
  '{NOTES,fix_plan,@fix_plan,@AGENT,IMPLEMENTATION_PLAN,task_plan,scratchpad,SHARED_TASK_NOTES,RALPH_TASK}.md',
  '/{PLAN,PRD,TASKS,PROMPT,PROMPT_build,PROMPT_plan,activity,HANDOFF}.md',
  '/{progress,todo}.json',
  '/memory-bank/*.md',
  '{.ralph,.ralphy,.beads,.taskmaster,.planning,.specstory,.loopgate}/',
  '{.ralph_*,.last-branch,.aider.chat.history.md,.aider.input.history}',
  '**/.claude/*.local.{md,json}',
  '**/{.kiro/specs,openspec/changes,specs}/*/tasks.md',
  'loopgate.{yaml,yml}',
];

const isUsual = pathMatcher(USUAL, { nocase: true });

/** Files in which loops keep track of their work. They are never evidence that it was done. */
export function bookkeepingMatcher(configured: readonly string[] = []): Matcher {
  const isConfigured = gitignoreMatcher(configured, { nocase: true });
  return (path) => isUsual(path) || isConfigured(path);
}
