import { type Static, type TSchema, Type } from '@sinclair/typebox';
import { Globs, Strict } from '../../../schemas/common.js';
import { Holdout, HoldoutFeedback } from '../../../schemas/holdout.js';
import { Criterion } from '../../../schemas/turn.js';
import { asCriterion } from '../../client/criterion.js';
import { SetupError, withKey } from '../../support/errors.js';
import { validator } from '../../validation/validator.js';
import { paragraphs, splitTitle, type Task, type WrittenList } from './task.js';

const Text = Type.Optional(Type.String());
const Flag = Type.Optional(Type.Boolean());
const Name = Type.Union([Type.String({ minLength: 1 }), Type.Number()]);
const listOf = <T extends TSchema>(item: T) => Type.Optional(Type.Array(item));

const Entry = Strict({
  id: Type.Optional(Name),
  title: Text,
  task: Text,
  prompt: Text,
  description: Text,
  detail: Text,
  done: Flag,
  completed: Flag,
  after: listOf(Name),
  criteria: listOf(Type.Union([Type.String(), Criterion])),
  holdout: Type.Optional(Type.Union([Type.String({ minLength: 1 }), Holdout])),
  holdout_feedback: Type.Optional(HoldoutFeedback),
  allow_test_changes: Type.Optional(Globs),
});
type Entry = Static<typeof Entry>;

const checkList = validator(
  Strict({ title: Text, introduction: Text, intro: Text, description: Text, tasks: Type.Array(Entry) }),
  'The list',
);

const LIST_KEYS = ['after', 'criteria', 'allow_test_changes'];

/** `{title, introduction, tasks}`, or only the tasks. A task may be only its text. */
export function readYamlList(document: unknown): WrittenList {
  const written = (Array.isArray(document) ? { tasks: document } : document) as { tasks?: unknown } | null;
  const { value, fault } = checkList(
    Array.isArray(written?.tasks) ? { ...written, tasks: written.tasks.map(inFullForm) } : written,
  );
  if (!value) throw new SetupError(fault);
  const { title, introduction, intro, description } = value;
  const shared = paragraphs(title && `# ${title}`, introduction, intro, description);
  return { title, tasks: value.tasks.map((entry, at) => withKey(`tasks[${at}]`, () => taskOf(entry, at, shared))) };
}

function inFullForm(entry: unknown): unknown {
  if (typeof entry === 'string') return { task: entry };
  if (entry === null || typeof entry !== 'object' || Array.isArray(entry)) return entry;
  const widen = ([key, value]: [string, unknown]): [string, unknown] =>
    LIST_KEYS.includes(key) && value !== null ? [key, [value].flat()] : [key, value];
  return Object.fromEntries(Object.entries(entry).map(widen));
}

function taskOf(entry: Entry, at: number, introduction: string): Task {
  const { id = at + 1, after = [], criteria = [] } = entry;
  const parsed = criteria.map(asCriterion);
  return {
    id: String(id).trim(),
    ...splitTitle(paragraphs(entry.title, entry.task, entry.prompt, entry.description, entry.detail)),
    introduction,
    section: [],
    ticked: entry.done === true || entry.completed === true,
    after: after.map((one) => String(one).trim()),
    criteria: parsed.length > 0 ? parsed : undefined,
    holdout: entry.holdout,
    holdoutFeedback: entry.holdout_feedback,
    allowTestChanges: entry.allow_test_changes,
  };
}
