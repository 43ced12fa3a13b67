import { type Static, type TSchema, Type } from '@sinclair/typebox';
import { type ParseError, parse as parseJson, printParseErrorCode } from 'jsonc-parser';
import { parseDocument } from 'yaml';
import { Globs, Strict } from '../../../schemas/common.js';
import { Holdout, HoldoutFeedback } from '../../../schemas/holdout.js';
import { Criterion } from '../../../schemas/turn.js';
import { asCriterion } from '../../client/criterion.js';
import { SetupError, withKey } from '../../support/errors.js';
import { oneLine, quote } from '../../support/text.js';
import { isRecord } from '../../validation/explain.js';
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

/** A list in JSON or YAML: one of loopgate's own, or a prd.json. */
export function readStructured(format: 'json' | 'yaml', text: string): WrittenList {
  const document = format === 'yaml' ? yamlIn(text) : jsonIn(text);
  if (document === null || document === undefined) return { tasks: [] };
  return Object.hasOwn(document, 'userStories') ? readPrd(document) : readOwnList(document);
}

function jsonIn(text: string): unknown {
  const errors: ParseError[] = [];
  const document: unknown = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return document;
  const line = text.slice(0, error.offset).split('\n').length;
  throw new SetupError(`Line ${line} is not valid JSON: ${printParseErrorCode(error.error)}.`);
}

function yamlIn(text: string): unknown {
  const document = parseDocument(text, { merge: true });
  const [error] = document.errors;
  if (!error) return document.toJS();
  throw new SetupError(`It is not valid YAML: ${oneLine(error.message.split(':\n')[0] ?? '')}.`);
}

/** `{title, introduction, tasks}`, or only the tasks. A task may be only its text. */
function readOwnList(document: unknown): WrittenList {
  const written = (Array.isArray(document) ? { tasks: document } : document) as { tasks?: unknown } | null;
  const { value, fault } = checkList(
    Array.isArray(written?.tasks) ? { ...written, tasks: written.tasks.map(inFullForm) } : written,
  );
  if (!value) throw new SetupError(fault);
  const { title, introduction, intro, description } = value;
  const shared = paragraphs(title && `# ${title}`, introduction, intro, description);
  return {
    title,
    tasks: value.tasks.map((entry, at) => withKey(`tasks[${at}]`, () => taskOfEntry(entry, at, shared))),
  };
}

function inFullForm(entry: unknown): unknown {
  if (typeof entry === 'string') return { task: entry };
  if (!isRecord(entry)) return entry;
  const widen = ([key, value]: [string, unknown]): [string, unknown] =>
    LIST_KEYS.includes(key) && value !== null ? [key, [value].flat()] : [key, value];
  return Object.fromEntries(Object.entries(entry).map(widen));
}

function taskOfEntry(entry: Entry, at: number, introduction: string): Task {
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

const StoryName = Type.Union([Type.String(), Type.Number()]);

// Each ralph loop adds keys of its own, so unknown ones are let be.
const Story = Type.Object({
  id: Type.Optional(StoryName),
  title: Text,
  description: Text,
  acceptanceCriteria: Type.Optional(Type.Union([Type.Array(Type.String()), Type.String()])),
  priority: Type.Optional(StoryName),
  passes: Flag,
  notes: Type.Optional(Type.Unknown()),
  dependsOn: listOf(StoryName),
  dependencies: listOf(StoryName),
});
type Story = Static<typeof Story>;

const checkPrd = validator(
  Type.Object({ project: Type.Optional(Type.Unknown()), description: Text, userStories: Type.Array(Story) }),
  'The list',
);

const PRIORITY_WORDS = ['critical', 'high', 'medium', 'low'];

/** The prd.json of ralph loops. The lowest priority number comes first, and stories with none come last. */
function readPrd(document: unknown): WrittenList {
  const { value, fault } = checkPrd(document);
  if (!value) throw new SetupError(fault);
  const title = typeof value.project === 'string' ? value.project : undefined;
  const introduction = paragraphs(title && `# ${title}`, value.description);
  const ranked = value.userStories.map((one, at) => ({ rank: rankOf(one), task: taskOfStory(one, at, introduction) }));
  return { title, tasks: ranked.sort((a, b) => a.rank - b.rank).map(({ task }) => task) };
}

function rankOf({ priority }: Story): number {
  if (priority === undefined) return Number.MAX_SAFE_INTEGER;
  const word = String(priority).trim().toLowerCase();
  if (PRIORITY_WORDS.includes(word)) return PRIORITY_WORDS.indexOf(word);
  if (/^p?-?\d+(\.\d+)?$/.test(word)) return Number(word.replace('p', ''));
  throw new SetupError(`The priority ${quote(word)} must be a number, or one of ${PRIORITY_WORDS.join(', ')}.`);
}

function taskOfStory(story: Story, at: number, introduction: string): Task {
  const { id = at + 1, title, description, acceptanceCriteria = [], notes, dependsOn = [], dependencies = [] } = story;
  const criteria = [acceptanceCriteria].flat().map((one) => `- ${one.trim()}`);
  const statement = paragraphs(title, description);
  const acceptance = criteria.length > 0 && `Acceptance criteria:\n${criteria.join('\n')}`;
  const noted = typeof notes === 'string' && notes.trim() && `Notes on this story: ${notes}`;
  return {
    id: String(id).trim(),
    ...splitTitle(statement && paragraphs(statement, acceptance)),
    // Agents write in `notes`, so they are no part of what the task says.
    introduction: paragraphs(introduction, noted),
    section: [],
    ticked: story.passes === true,
    after: [...dependsOn, ...dependencies].map((one) => String(one).trim()),
  };
}
