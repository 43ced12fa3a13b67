import type { VNode } from 'preact';
import type { Page } from '../../schemas/common.js';
import type { Goal } from '../../schemas/goal.js';
import { clip } from '../../src/support/text.js';
import { readAll } from '../lib/api.js';
import { counted, legible } from '../lib/format.js';
import { type Live, useLoaded } from '../lib/live.js';
import { linkTo } from '../lib/route.js';
import { goalLook, type Progress, progressOf } from '../lib/task-lists.js';
import { useUnfolded } from '../lib/visit.js';
import { Badge } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Empty, Loaded, Section } from '../parts/layout.js';
import { GoalName, LaneLink, ReviewLink, Untrusted, When } from '../parts/text.js';
import { GoalBadge, GoalRow } from './row.js';

function useList(list: string): Live<Page<Goal>> {
  return useLoaded(list, () => readAll<Goal>('goals', { list }));
}

/** One segment a task. The words beside it say the same. */
function ProgressBar({ progress }: { progress?: Progress }): VNode {
  return (
    <span class="progress-bar" aria-hidden="true">
      {progress?.tasks.map((task) => (
        <i key={task.id} class={goalLook(task).tone} title={goalLook(task).words} />
      ))}
      {progress?.notStarted ? <i class="not-started" style={{ flexGrow: progress.notStarted }} /> : null}
    </span>
  );
}

function TaskLine({ task }: { task: Goal }): VNode {
  return (
    <li class="task">
      <GoalBadge goal={task} />
      <span>
        <span class="strong">
          <GoalName goal={task} />
        </span>{' '}
        {task.review && <ReviewLink id={task.review.id}>Review it</ReviewLink>}
      </span>
      <span class="muted">{counted(task.turns, 'turn')}</span>
    </li>
  );
}

/** A task list among the goals. `newest` is the goal that it stands in place of. */
export function TaskListRow({ list, newest }: { list: string; newest: Goal }): VNode {
  const [unfolded, toggle] = useUnfolded(`list ${list}`);
  const live = useList(list);
  const progress = live.data && progressOf(live.data.items);
  return (
    <li>
      <div class="goal">
        <Badge tone={progress?.tone ?? 'plain'}>task list</Badge>
        <div class="goal-body">
          <a class="strong" href={linkTo(`lists/${list}`)}>
            <bdi>{legible(clip(newest.list_place?.title ?? list, 120))}</bdi>
          </a>{' '}
          <span class="meta">
            <span>{newest.repo}</span>
            {newest.lane && <LaneLink id={newest.lane} />}
            <When time={newest.ended_at ?? newest.created_at} />
          </span>
          {progress ? <p>{progress.words}</p> : <Loaded live={live}>{() => null}</Loaded>}
        </div>
        <ProgressBar progress={progress} />
        <Fold unfolded={unfolded} onToggle={toggle}>
          {progress ? counted(progress.tasks.length + (progress.notStarted ?? 0), 'task') : 'Tasks'}
        </Fold>
      </div>
      {unfolded && (
        <ol class="unfolded tasks">
          {progress?.tasks.map((task) => (
            <TaskLine key={task.id} task={task} />
          ))}
        </ol>
      )}
    </li>
  );
}

function Tasks({ goals }: { goals: Goal[] }): VNode {
  if (goals.length === 0) return <Empty title="No such task list">No goal belongs to a list of this name.</Empty>;
  const progress = progressOf(goals);
  const { tasks, words } = progress;
  const title = goals[0]?.list_place?.title;
  return (
    <>
      <div class="card padded">
        {title && (
          <p class="strong">
            <Untrusted text={title} limit={200} />
          </p>
        )}
        <p>{words}</p>
        <ProgressBar progress={progress} />
      </div>
      {tasks.length > 0 && (
        <ol class="card rows">
          {tasks.map((task) => (
            <GoalRow key={task.id} goal={task} />
          ))}
        </ol>
      )}
    </>
  );
}

export function TaskListView({ id }: { id: string }): VNode {
  return (
    <Section top title={`Task list ${id}`}>
      <Loaded live={useList(id)}>{({ items }) => <Tasks goals={items} />}</Loaded>
    </Section>
  );
}
