import type { VNode } from 'preact';
import type { Goal } from '../../schemas/goal.js';
import type { ListedAttempt, ListedTask, MAX_COMMITS_NAMED, TaskList } from '../../schemas/list.js';
import { clip } from '../../src/support/text.js';
import { ApiError, read } from '../lib/api.js';
import { counted, legible } from '../lib/format.js';
import { type Live, useLoaded } from '../lib/live.js';
import { linkTo, type Route } from '../lib/route.js';
import { useSession } from '../lib/session.js';
import { progressOf, TASK_LOOKS } from '../lib/task-lists.js';
import { useUnfolded } from '../lib/visit.js';
import { Badge } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Empty, Loaded, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { GoalLink, LaneLink, ReviewLink, Untrusted, When } from '../parts/text.js';
import { GoalRow } from './row.js';

// The type keeps the two equal. Importing the value would put the schemas in the bundle.
const MOST_COMMITS: typeof MAX_COMMITS_NAMED = 100;

/** `stored` is absent where goals name a list that was never stored, and for an agent's token, which cannot read one. */
function useList(id: string): Live<{ stored?: TaskList }> {
  const { role } = useSession();
  return useLoaded(id, async () => {
    if (role === 'agent') return {};
    try {
      return { stored: await read<TaskList>(`lists/${id}`) };
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return {};
      throw error;
    }
  });
}

/** One segment a task. The words beside it say the same. */
function ProgressBar({ tasks }: { tasks: ListedTask[] }): VNode {
  return (
    <span class="progress-bar" style={{ '--tasks': String(tasks.length) }} aria-hidden="true">
      {tasks.map(({ key, state }) => (
        <i key={key} class={TASK_LOOKS[state].tone} title={TASK_LOOKS[state].words} />
      ))}
    </span>
  );
}

function AttemptLine({ attempt }: { attempt: ListedAttempt }): VNode {
  const { goal, status, branch, commits } = attempt;
  const latest = commits.at(-1);
  return (
    <li class="meta">
      {/* With no status, retention has removed the goal. */}
      {status ? <GoalLink id={goal} /> : <span>{goal}</span>}
      {branch && <Untrusted text={branch} limit={120} />}
      <span>
        {counted(commits.length, 'commit')}
        {commits.length === MOST_COMMITS && ' or more'}
      </span>
      {latest && <Untrusted text={latest.subject} limit={120} />}
    </li>
  );
}

/** `inFull` adds why the task stands as it does, and its attempts. */
function TaskLine({ task, inFull }: { task: ListedTask; inFull?: boolean }): VNode {
  const { tone, words } = TASK_LOOKS[task.state];
  const review = task.attempts.findLast((attempt) => attempt.review)?.review;
  const note = task.orders?.at(-1)?.note;
  return (
    <li class="task">
      <Badge tone={tone}>{words}</Badge>
      <div class="task-body">
        {task.title && (
          <span class="muted">
            <Untrusted text={task.id} limit={60} />{' '}
          </span>
        )}
        <span class="strong">
          <Untrusted text={task.title || task.id} limit={120} />
        </span>{' '}
        {review && <ReviewLink id={review}>{task.state === 'asking' ? 'Answer it' : 'Review it'}</ReviewLink>}
        {inFull && (
          <p>
            <Untrusted text={task.why} />
          </p>
        )}
        {inFull && note && (
          <p>
            Note: <Untrusted text={note} />
          </p>
        )}
        {inFull && task.attempts.length > 0 && (
          <ol aria-label="Attempts, oldest first">
            {task.attempts.map((attempt) => (
              <AttemptLine key={attempt.goal} attempt={attempt} />
            ))}
          </ol>
        )}
      </div>
      <span class="muted">{counted(task.turns, 'turn')}</span>
    </li>
  );
}

/** A task list among the goals. `newest` is the goal that it stands in place of. */
export function TaskListRow({ list, newest }: { list: string; newest: Goal }): VNode {
  const [unfolded, toggle] = useUnfolded(`list ${list}`);
  const live = useList(list);
  const stored = live.data?.stored;
  const progress = stored && progressOf(stored.tasks);
  const link = linkTo(`lists/${list}`);
  return (
    <li>
      <div class="goal">
        <Badge tone={progress?.tone ?? 'plain'}>task list</Badge>
        <div class="goal-body">
          <a class="strong" href={link}>
            <bdi>{legible(clip(stored?.title || list, 120))}</bdi>
          </a>{' '}
          <span class="meta">
            <span>{newest.repo}</span>
            {newest.lane && <LaneLink id={newest.lane} />}
            <When time={newest.ended_at ?? newest.created_at} />
          </span>
          <Loaded live={live}>{() => <p>{progress?.words ?? <a href={link}>See its goals</a>}</p>}</Loaded>
        </div>
        {progress && (
          <>
            <ProgressBar tasks={progress.tasks} />
            <Fold unfolded={unfolded} onToggle={toggle}>
              {counted(progress.tasks.length, 'task')}
            </Fold>
          </>
        )}
      </div>
      {unfolded && progress && (
        <ol class="unfolded tasks">
          {progress.tasks.map((task) => (
            <TaskLine key={task.key} task={task} />
          ))}
        </ol>
      )}
    </li>
  );
}

/** Removed tasks are shown too, though not counted, because their attempts may still hold work. */
function Tasks({ list }: { list: TaskList }): VNode {
  const { tasks, words } = progressOf(list.tasks);
  return (
    <>
      <div class="card padded">
        {list.title && (
          <p class="strong">
            <Untrusted text={list.title} limit={200} />
          </p>
        )}
        <p>{words}</p>
        <ProgressBar tasks={tasks} />
      </div>
      {list.tasks.length > 0 && (
        <ol class="card rows">
          {list.tasks.map((task) => (
            <TaskLine key={task.key} task={task} inFull />
          ))}
        </ol>
      )}
    </>
  );
}

function GoalsOfList({ list, route }: { list: string; route: Route }): VNode {
  const empty = <Empty title="No such task list">No goal belongs to a list of this name.</Empty>;
  return (
    <PagedList<Goal> route={route} source="goals" fixed={{ list, limit: 20 }} empty={empty}>
      {(goals) => (
        <ul class="card rows">
          {goals.map((goal) => (
            <GoalRow key={goal.id} goal={goal} />
          ))}
        </ul>
      )}
    </PagedList>
  );
}

export function TaskListView({ id, route }: { id: string; route: Route }): VNode {
  return (
    <Section top title={`Task list ${id}`}>
      <Loaded live={useList(id)}>
        {({ stored }) => (stored ? <Tasks list={stored} /> : <GoalsOfList list={id} route={route} />)}
      </Loaded>
    </Section>
  );
}
