export type { RunOutcome } from './ending.js';
export type { LoopEvent } from './events.js';
export type { LoopOptions, Program } from './options.js';
export type { GoalRunOptions } from './plan.js';
export { type GoalRun, runGoal } from './run-goal.js';
export type { TaskResult } from './tasks/report.js';
export { runTasks, type TasksRun, type TasksRunOptions } from './tasks/run-tasks.js';
