import { type Static, Type } from '@sinclair/typebox';
import { Globs, Strict } from '../../../../schemas/common.js';
import { Holdout, HoldoutFeedback } from '../../../../schemas/holdout.js';
import { Criterion } from '../../../../schemas/turn.js';
import { asCriterion } from '../../../client/criterion.js';
import { withKey } from '../../../support/errors.js';
import { isRecord } from '../../../validation/explain.js';
import { paragraphs, splitTitle } from '../task.js';
import { doneWordOf, Fields, idOf, listOf, Name, type Place, parserOf, readFields, Text } from './fields.js';
import type { Reading, ValueEdit, WrittenTask } from './reading.js';

/** The keys that no other tool's list has. */
export const OWN_KEYS = {
  task: Text,
  prompt: Text,
  detail: Text,
  after: listOf(Name),
  criteria: listOf(Type.Union([Type.String(), Criterion])),
  holdout: Type.Optional(Type.Union([Type.String({ minLength: 1 }), Holdout])),
  holdout_feedback: Type.Optional(HoldoutFeedback),
  allow_test_changes: Type.Optional(Globs),
};

const Entry = Strict({ ...Fields.properties, title: Text, description: Text, ...OWN_KEYS });
type Entry = Static<typeof Entry>;

const parseList = parserOf(
  Strict({ title: Text, introduction: Text, intro: Text, description: Text, tasks: Type.Array(Entry) }),
  'The list',
);

const LIST_KEYS = ['after', 'criteria', 'allow_test_changes'];

/** `{title, introduction, tasks}`, or only the tasks. A task may be only its text. */
export function readOwnList(document: unknown): Reading<ValueEdit> {
  const written = (Array.isArray(document) ? { tasks: document } : document) as { tasks?: unknown };
  const entries: unknown[] | undefined = Array.isArray(written.tasks) ? written.tasks : undefined;
  const list = parseList(entries ? { ...written, tasks: entries.map(inFullForm) } : written);
  const { title, introduction, intro, description } = list;
  const shared = paragraphs(title && `# ${title}`, introduction, intro, description);
  const doneWord = doneWordOf(list.tasks);
  const tasks = list.tasks.map((entry, at) => {
    const path = Array.isArray(document) ? [at] : ['tasks', at];
    const task = withKey(`tasks[${at}]`, () => taskOfEntry(entry, { path, flag: 'done', doneWord }, shared));
    return typeof entries?.[at] === 'string' ? { ...task, tick: [{ path, value: { ...entry, done: true } }] } : task;
  });
  return { title, tasks };
}

function inFullForm(entry: unknown): unknown {
  if (typeof entry === 'string') return { task: entry };
  if (!isRecord(entry)) return entry;
  const widen = ([key, value]: [string, unknown]): [string, unknown] =>
    LIST_KEYS.includes(key) && value !== null ? [key, [value].flat()] : [key, value];
  return Object.fromEntries(Object.entries(entry).map(widen));
}

function taskOfEntry(entry: Entry, place: Place, introduction: string): WrittenTask<ValueEdit> {
  const { after = [], criteria = [] } = entry;
  const parsed = criteria.map(asCriterion);
  return {
    ...readFields(entry, place),
    ...splitTitle(paragraphs(entry.title, entry.task, entry.prompt, entry.description, entry.detail)),
    introduction,
    section: [],
    after: after.map(idOf),
    criteria: parsed.length > 0 ? parsed : undefined,
    holdout: entry.holdout,
    holdoutFeedback: entry.holdout_feedback,
    allowTestChanges: entry.allow_test_changes,
  };
}
