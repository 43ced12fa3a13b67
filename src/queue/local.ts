import { setMaxListeners } from 'node:events';
import PQueue from 'p-queue';
import type { JobQueue, Task } from './queue.js';

export function createLocalQueue(): JobQueue {
  const lines = new Map<string, { task: Task; queue: PQueue; waiting: Set<string> }>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  return {
    spansMachines: false,
    async start(tasks) {
      for (const [name, task] of tasks) {
        lines.set(name, { task, queue: new PQueue({ concurrency: task.concurrency }), waiting: new Set() });
      }
    },
    async add(name, key, position = 0) {
      const line = lines.get(name);
      if (!line || line.waiting.has(key) || closing.signal.aborted) return;
      line.waiting.add(key);
      const job = (): Promise<void> => {
        line.waiting.delete(key);
        return line.task.run(key, closing.signal);
      };
      void line.queue.add(job, { priority: -position });
    },
    async close() {
      for (const { queue } of lines.values()) queue.clear();
      closing.abort(new Error('The service is stopping.'));
      await Promise.all([...lines.values()].map(({ queue }) => queue.onIdle()));
    },
  };
}
