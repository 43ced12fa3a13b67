import { type Static, Type } from '@sinclair/typebox';
import { SetupError } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { validator } from '../../validation/validator.js';
import { paragraphs, splitTitle, type Task, type WrittenList } from './task.js';

const Text = Type.Optional(Type.String());
const Name = Type.Union([Type.String(), Type.Number()]);

// Each ralph loop adds keys of its own, so unknown ones are let be.
const Story = Type.Object({
  id: Type.Optional(Name),
  title: Text,
  description: Text,
  acceptanceCriteria: Type.Optional(Type.Union([Type.Array(Type.String()), Type.String()])),
  priority: Type.Optional(Name),
  passes: Type.Optional(Type.Boolean()),
  notes: Type.Optional(Type.Unknown()),
  dependsOn: Type.Optional(Type.Array(Name)),
  dependencies: Type.Optional(Type.Array(Name)),
});
type Story = Static<typeof Story>;

const checkPrd = validator(
  Type.Object({ project: Type.Optional(Type.Unknown()), description: Text, userStories: Type.Array(Story) }),
  'The list',
);

const PRIORITY_WORDS = ['critical', 'high', 'medium', 'low'];

/** The prd.json of ralph loops. The lowest priority number comes first, and stories with none come last. */
export function readPrd(document: unknown): WrittenList {
  const { value, fault } = checkPrd(document);
  if (!value) throw new SetupError(fault);
  const title = typeof value.project === 'string' ? value.project : undefined;
  const introduction = paragraphs(title && `# ${title}`, value.description);
  const ranked = value.userStories.map((story, at) => ({ rank: rankOf(story), task: taskOf(story, at, introduction) }));
  return { title, tasks: ranked.sort((a, b) => a.rank - b.rank).map(({ task }) => task) };
}

function rankOf({ priority }: Story): number {
  if (priority === undefined) return Number.MAX_SAFE_INTEGER;
  const word = String(priority).trim().toLowerCase();
  if (PRIORITY_WORDS.includes(word)) return PRIORITY_WORDS.indexOf(word);
  if (/^p?-?\d+(\.\d+)?$/.test(word)) return Number(word.replace('p', ''));
  throw new SetupError(`The priority ${quote(word)} must be a number, or one of ${PRIORITY_WORDS.join(', ')}.`);
}

function taskOf(story: Story, at: number, introduction: string): Task {
  const { id = at + 1, title, description, acceptanceCriteria = [], notes, dependsOn = [], dependencies = [] } = story;
  const criteria = [acceptanceCriteria].flat().map((one) => `- ${one.trim()}`);
  const statement = paragraphs(title, description);
  return {
    id: String(id).trim(),
    ...splitTitle(
      statement && paragraphs(statement, criteria.length > 0 && `Acceptance criteria:\n${criteria.join('\n')}`),
    ),
    // Agents write in `notes`, so they are no part of what the task says.
    introduction: paragraphs(
      introduction,
      typeof notes === 'string' && notes.trim() && `Notes on this story: ${notes}`,
    ),
    section: [],
    ticked: story.passes === true,
    after: [...dependsOn, ...dependencies].map((one) => String(one).trim()),
  };
}
