export const RUN = 'run-1';

/** A body for `PUT /lists/:id`. Each task needs only its `key`. */
export function listPlan(tasks, more = {}) {
  return {
    repo: 'app',
    checkout: 'laptop',
    file: '/project/TASKS.md',
    place: 'TASKS.md',
    void_ticks: [],
    runner: { run: RUN, host: 'laptop', pid: 1 },
    tasks: tasks.map((task, at) => ({ id: String(at + 1), title: `Add ${task.key}`, after: [], ...task })),
    ...more,
  };
}
