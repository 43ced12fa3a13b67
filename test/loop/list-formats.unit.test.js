import fc from 'fast-check';
import t from 'tap';
import { parseTaskList } from '#src/loop/tasks/parse.js';
import { withKeys } from '#src/loop/tasks/task.js';
import { withTick } from '#src/loop/tasks/tick.js';
import { holds } from '../support/property.js';

const read = (text, name = 'a.md', tag = undefined) => withKeys(parseTaskList(name, text, tag).tasks);
const plan = (...args) =>
  read(...args).map(
    ({ id, title, ticked, leftOut }) => `${id} ${title}${ticked ? ' ✓' : ''}${leftOut ? ` (${leftOut})` : ''}`,
  );
const tick = (text, id, name = 'a.md') => withTick(name, text, read(text, name).find((task) => task.id === id).keys[0]);
const prd = (...userStories) => JSON.stringify({ userStories });
const jsonl = (...issues) => issues.map((issue) => JSON.stringify(issue)).join('\n');

t.test('a heading is one task, and its boxes are its detail', async (t) => {
  const text = `# Story 4: Bills

## Phase 1
### Task 1: Tip
- [x] a tenth
- [ ]* a test
### **Task 2 — Tax**
- [x] federal
#### Task 2.1: State
- [ ] by address
### Task 3: Round ✅
### Task 4. Split (deferred)
## Other
- [ ] Fix a typo
## Success criteria
- [ ] It is fast`;
  t.same(plan(text), [
    '1 Tip ✓',
    '2 Tax',
    '3 Round ✓',
    '4 Split (deferred)',
    '5 Fix a typo',
    '6 It is fast (a check on the whole plan)',
  ]);
  t.equal(read(text)[1].detail, '- [x] federal\n#### Task 2.1: State\n- [ ] by address');
  t.match(read(text)[1].introduction, /It is fast/);
  const forms = [
    '## US-001: Tip\n## [US-002] Tax',
    '# Task 1: Tip\n# Task 2: Tax',
    '## Story 1: Money\n### Task 1: Tip\n### Task 2: Tax',
    '## Stage 1\n### 1.1 Tip\n- a tenth\n### 1.2 Tax',
    '# Plan\n## Tasks\n### 1. Tip\n- [ ] a tenth\n### 2. Tax\n- [ ] a fifth',
    '## Tip\n**Status**: Not Started\n## Tax\n**Status**: 🚧 In Progress',
    '## Tip\nAcceptance criteria:\n- [ ] a tenth\n## Tax\n### Acceptance criteria\n- [ ] a fifth',
    '- [ ] Task 1: Tip\n- [ ] Task 2: Tax\n## Task 1: Tip\n## Task 2: Tax',
    '## Task 1: Tip\n```markdown\n```sh\n# Task 7: x\n```\n## Task 8: y\n```\n## Task 2: Tax',
    '## UTF-8 input\n- [ ] Tip\n## 2. Law\n- [ ] Tax',
    '## Phase 1\n- [ ] Tip\n- [ ] Tax\n## Quick start\n### Step 1: Install\n### Step 2: Run',
  ];
  for (const form of forms)
    t.same(
      read(form).map(({ title }) => title),
      ['Tip', 'Tax'],
      JSON.stringify(form),
    );
});

t.test('numbered boxes, and their marks', async (t) => {
  const text = `- [ ] 1. Tip
- [x] 1.1 Cash

- [-] 1.2 Cards
- [ ]* 2. Tax
- [ ] 3. Round
- [x] 3.1 Up
- [ ]* 3.2 Down
- [x] 4.0 Split
  - [ ] 4.1 By head
- [~] 10. Pay`;
  t.same(plan(text), ['1 Tip', '2 Tax (optional)', '3 Round ✓', '4.0 4.0 Split', '10 Pay']);
  t.equal(read(text)[0].detail, '- [x] 1.1 Cash\n\n- [ ] 1.2 Cards');
  t.same(plan('## 1. Money\n- [ ] 1.1 Tip\n- [ ] 1.2 Tax'), ['1.1 1.1 Tip', '1.2 1.2 Tax']);
  t.same(plan('- [ ] Tip (optional)\n- [ ] ~~Tax~~\n- [ ] Mark as done'), [
    '1 Tip (optional)',
    '2 Tax (cancelled)',
    '3 Mark as done',
  ]);
});

t.test('a status in a title counts only at its ends', async (t) => {
  for (const title of ['Show ✅ on paid bills', 'Draw a door (closed)', 'Set status: done', 'Add an (optional) name'])
    t.same(plan(`## Task 1: ${title}`), [`1 ${title}`]);
  for (const heading of [
    '✅ Task 1: Tip',
    'Task 1: ✅ Tip',
    'Task 1: Tip ✅ COMPLETE',
    'Task 1: Tip - Done',
    'Task 1: [DONE] Tip',
  ])
    t.same(plan(`## ${heading}`), ['1 Tip ✓'], heading);
});

t.test('lines with a status, a priority or what a task depends on', async (t) => {
  const text = `## US-1: Tip
**Priority:** Low
## US-2: Tax
**Priority:** High | **Depends on:** US-3 (for its rounding)
## US-3: Round
- Dependencies: none
## US-4: Split
**Status:** ✅ Complete (2 May)
- [ ] by head
## US-5: Pay
**Blocked by:** the bank's contract
## US-6: Refund
**Depends on:** US-5`;
  t.same(plan(text), [
    'US-3 Round',
    'US-2 Tax',
    'US-4 Split ✓',
    `US-5 Pay (blocked by "the bank's contract")`,
    'US-6 Refund (waiting for the task "US-5", which is left out)',
    'US-1 Tip',
  ]);
  t.same(read('## Task 1: a\n## Task 2: b\n## Task 3: c\n## Task 4: d\nDepends on: Tasks 1-3')[3].after, [
    '1',
    '2',
    '3',
  ]);
  t.same(
    read('- [ ] T001 Tip (depends on T002)\n- [ ] T002 Tax').map(({ id }) => id),
    ['T002', 'T001'],
  );
  t.same(plan('## Task 1: Tip\nStatus: 404 for no bill'), ['1 Tip'], 'a plain line may be about something else');
  for (const status of ['soonish', 'Done except for cards', '50% done'])
    t.throws(() => read(`## Task 1: Tip\n**Status:** ${status}`), /Line 1: The status ".*" is not known/, status);
  t.throws(() => read('## Task 1: Tip\n**Depends on:** Task 9'), /"Task 9", which is no task/);
});

t.test('sections that hold no open tasks', async (t) => {
  const cases = {
    '## Out of Scope (v1)': 'out of scope',
    '## 7. Non-goals': 'out of scope',
    '## ✨ Future enhancements': 'deferred',
    '## Phase 6: Accounts (Future)': 'deferred',
    '**Nice to have:**': 'optional',
    'Later:': 'deferred',
    '## Future-proof the store': undefined,
    '## Optional fields': undefined,
    '## Blocked users': undefined,
  };
  for (const [line, leftOut] of Object.entries(cases))
    t.equal(read(`- [ ] Tip\n${line}\n- [ ] Tax`)[1].leftOut, leftOut, line);
  t.same(plan('## Legend\n- [ ] open\n- [?] unsure\n## Work\n- [ ] Tip'), ['1 Tip']);
  t.same(plan('Legend:\n- [ ] open\n- [x] done\n\n- [ ] Tip'), ['1 Tip']);
  t.same(plan('# Future work\n- [ ] Tip'), ['1 Tip'], 'the title says nothing of the tasks');
  t.same(plan('## To do\n- Tip\n## Done\n- Tax\n## Non-goals\n- Pay\n## Notes\n- Use cents'), ['1 Tip', '2 Tax ✓']);
});

t.test('a file whose tasks are not clear is refused, with the way to make it clear', async (t) => {
  const sections = Array.from({ length: 20 }, (_, at) => `## Topic ${at}\n- one\n- two`).join('\n');
  const cases = [
    [sections, /document, with 40 bullets.*Put "\[ \]"/],
    [`## Overview\n${sections}\n## Smoke test\n- [ ] It starts`, /few checkboxes/],
    ['## Architecture\n- a queue\n## Store\n- a table', /reads as a document/],
    ['## Milestone 1: Money\n- Tip\n- Tax', /Line 1, .* could be one task/],
    ['- [x] Tip\n- Tax\n## More\n- [ ] Pay', /Line 2, "- Tax", has no checkbox/],
    ['## Reste\n- Tax\n## Fait\n- ✅ Tip', /Line 2/],
    ['- [x] T001 Tip\n## Next steps\n1. Tax', /Line 3/],
    ['- [x] Tip\n## Remaining\n### Tax\nA fifth.', /Line 3/],
    ['## Phase 1\n- [x] T001 Tip\n## Phase 2\n- Tax', /Line 3/],
    ['- [x] Tip\n\n| Tax | pending |', /Line 3/],
    ['- [x] Tip\n  - [ ] for cards', /Line 2, .* is open, but its task reads as done/],
    ['- [x] Tip\n```\n- [ ] Tax', /code block on line 2 never ends/],
  ];
  for (const [text, fault] of cases) t.throws(() => read(text), fault, JSON.stringify(text.slice(0, 50)));
  t.same(plan('Rules:\n- Use cents\n\n- [x] Tip\n\n## Notes\n- It was easy'), ['1 Tip ✓']);
});

t.test("a story's status, blockers and kind", async (t) => {
  const text = prd(
    { id: 'a', title: 'Tip', status: 'blocked', blockedBy: 'b', priority: 1 },
    { id: 'b', title: 'Tax', status: 'in_progress', priority: 2, kind: 'Docs' },
    { id: 'c', title: 'Pay', status: 'blocked' },
    { id: 'd', title: 'Split', blockedBy: ['a key from the bank'] },
    { id: 'e', title: 'Round', status: 'Completed', dependsOn: ['gone'] },
  );
  t.same(plan(text, 'prd.json'), [
    'b Tax',
    'a Tip',
    'c Pay (blocked)',
    'd Split (blocked by "a key from the bank")',
    'e Round ✓',
  ]);
  t.same(
    read(text, 'prd.json')
      .slice(0, 2)
      .map(({ kind }) => kind),
    ['docs', undefined],
  );
  t.match(read('- { task: Tip, kind: refactor, status: deferred }', 'a.yaml'), [
    { kind: 'refactor', leftOut: 'deferred' },
  ]);
  t.throws(() => read(prd({ title: 'Tip', status: 'meh' }), 'prd.json'), /userStories\[0\]: The status "meh"/);
  t.throws(() => read('- { task: Tip, kind: magic }', 'a.yaml'), /The kind "magic" is not known/);
});

t.test("Task Master's tasks.json", async (t) => {
  const subtasks = [
    { id: 1, title: 'Cash', status: 'pending', details: 'Coins too.' },
    { id: 2, title: 'Cheques', status: 'cancelled' },
  ];
  const tasks = [
    { id: 1, title: 'Tax', status: 'pending', priority: 'low', dependencies: [] },
    { id: 2, title: 'Pay', status: 'pending', priority: 'high', dependencies: ['3.1'] },
    {
      id: 3,
      title: 'Tip',
      status: 'pending',
      priority: 'medium',
      details: 'A tenth.',
      testStrategy: 'A bill.',
      subtasks,
    },
  ];
  const flat = JSON.stringify({ tasks });
  t.same(plan(flat, 'tasks.json'), ['3 Tip', '2 Pay', '1 Tax']);
  t.match(read(flat, 'tasks.json')[0], {
    detail: 'A tenth.\n\nTest strategy: A bill.\n\nSubtasks:\n- [ ] Cash\n- [ ] Cheques',
    introduction: /Coins too.*Leave out the subtask "Cheques"/s,
  });
  const after = JSON.parse(tick(flat, '3', 'tasks.json')).tasks[2];
  t.same(
    [after, ...after.subtasks].map(({ status }) => status),
    ['done', 'done', 'cancelled'],
  );

  const tagged = (status) =>
    JSON.stringify({ master: { tasks: [{ ...tasks[0], status }] }, v2: { tasks: [tasks[2]] } });
  t.same(plan(tagged('pending'), 'tasks.json'), ['v2/3 Tip (part of the tag "v2")', '1 Tax']);
  t.same(plan(tagged('pending'), 'tasks.json', 'v2'), ['3 Tip', 'master/1 Tax (part of the tag "master")']);
  t.equal(tick(tagged('pending'), '1', 'tasks.json'), tagged('done'));
  t.throws(() => read(tagged('done'), 'tasks.json'), /"master", has no open task.*"v2".*use-tag/);
});

t.test("Beads' issues.jsonl", async (t) => {
  const issue = (id, more, links = {}) => ({
    id,
    title: id.toUpperCase(),
    status: 'open',
    priority: 2,
    dependencies: Object.entries(links).map(([depends_on_id, type]) => ({ depends_on_id, type })),
    ...more,
  });
  const text = jsonl(
    issue('late', { issue_type: 'epic', description: 'For later.' }, { early: 'blocks' }),
    issue('a', { priority: 0 }, { late: 'parent-child' }),
    issue('early', { issue_type: 'epic' }, { b: 'blocks' }),
    issue('b', { issue_type: 'chore' }, { early: 'parent-child', a: 'related', gone: 'blocks' }),
    issue('gone', { status: 'tombstone' }),
    issue('c', { status: 'closed' }),
    issue('d', { defer_until: '2999-01-01T00:00:00Z' }),
    issue('e', {}, { 'external:bank:keys': 'blocks' }),
    issue('f', { issue_type: 'epic' }),
    { _type: 'memory', key: 'k' },
  );
  t.same(plan(text, 'issues.jsonl'), [
    'b B',
    'a A',
    'c C ✓',
    'd D (deferred)',
    'e E (blocked by "external:bank:keys")',
    'f F (an epic with no tasks)',
  ]);
  t.match(read(text, 'issues.jsonl'), [{ kind: 'chore' }, { after: ['b'], introduction: '# LATE\n\nFor later.' }]);
  t.equal(tick(text, 'b', 'issues.jsonl'), undefined, 'the export is never ticked');
  const closed = Array.from({ length: 600 }, (_, at) => issue(`x${at}`, { status: 'closed' }));
  t.same(plan(jsonl(...closed, issue('a')), 'issues.jsonl'), ['a A']);
  t.throws(() => read(`${jsonl(issue('a'))}\n<<<<<<< HEAD`, 'issues.jsonl'), /Line 2: It is not a JSON object/);
  t.throws(() => read(jsonl(issue('a', {}, { a: 'parent-child' })), 'issues.jsonl'), /circle/);
});

t.test('a tick marks all of a task, and nothing else', async (t) => {
  const cases = [
    [
      '## Task 1: Tip\r\n**Status:** ⏳ Pending (see Ann)\r\n- [-] a\r\n- [ ]* b\r\n## Task 2: Tax\r\n- [ ] a',
      '## Task 1: Tip\r\n**Status:** Done (see Ann)\r\n- [x] a\r\n- [ ]* b\r\n## Task 2: Tax\r\n- [ ] a',
    ],
    ['## Task 1: Tip\n**Status:** open | **Priority:** 1', '## Task 1: Tip\n**Status:** done | **Priority:** 1'],
    ['## Task 1: Tip\n**Status: ready for work**', '## Task 1: Tip\n**Status: done (was: ready for work)**'],
    ['- [ ] 1. Tip\n- [ ] 1.1 a\n  ☐ b\n- [ ] 2. Tax', '- [x] 1. Tip\n- [x] 1.1 a\n  ☑ b\n- [ ] 2. Tax'],
    ['- [ ] Task 1\n## Task 1: Tip', '- [x] Task 1\n## Task 1: Tip'],
    ['- [ ] Tip\n## Next\n- Tax', '- [x] Tip\n## Next\n- Tax'],
    ['## Task 1: Tip\nA tenth.', undefined],
    ['- task: Tip\n  status: "todo" # soon\n', '- task: Tip\n  status: done # soon\n', 'a.yaml'],
    ['- task: Tip\n  done:\n', '- task: Tip\n  done: true\n', 'a.yaml'],
    [
      prd({ title: 'Tip', status: 'open', passes: false }, { title: 'Tax', status: 'completed' }),
      prd({ title: 'Tip', status: 'completed', passes: true }, { title: 'Tax', status: 'completed' }),
      'prd.json',
    ],
  ];
  for (const [text, expected, name] of cases) t.equal(tick(text, '1', name), expected, JSON.stringify(text));
});

t.test('keys stay as stores hold them', async (t) => {
  const keyOf = (...args) => read(...args)[0].keys[0];
  t.equal(keyOf('- [ ] 1. Add tips\n  A tenth.\n  - [ ] for cash'), 'QWwVThZbTI');
  t.equal(keyOf(prd({ title: 'Tip', description: 'A tenth.', acceptanceCriteria: ['a'] }), 'prd.json'), 'Tcdqelr8Ga');
  const statuses = ['', '**Status:** open\n', '- Status: deferred\n', '**Status**: done\n'];
  t.equal(new Set(statuses.map((line) => keyOf(`## Task 1: Tip\n${line}- [ ] a`))).size, 1);
});

t.test('in any order, ticks finish their own tasks and change no key', (t) => {
  const task = fc.record({
    boxes: fc.array(fc.constantFrom('[ ]', '[-]', '[x]', '[ ]*', '☐'), { maxLength: 3 }),
    status: fc.constantFrom('', '**Status:** In progress', '- Status: todo'),
  });
  const forms = [
    ({ boxes, status }, n) => [`### US-00${n}: Same`, status, '- [ ] first', ...boxes.map((box) => `- ${box} step`)],
    ({ boxes, status }, n) => [
      `- [ ] ${n}. Same`,
      `  ${status}`,
      `- [ ] ${n}.9 last`,
      ...boxes.map((box, at) => `- ${box} ${n}.${at + 1} step`),
    ],
  ];
  const lists = fc.array(task, { minLength: 1, maxLength: 5 });
  return holds(
    t,
    [lists, fc.constantFrom(...forms), fc.constantFrom('\n', '\r\n', '\r'), fc.nat()],
    (tasks, form, end, start) => {
      let text = tasks.flatMap((one, at) => form(one, at + 1)).join(end);
      const before = read(text);
      return before.every((_, step) => {
        const { id } = before[(start + step) % before.length];
        text = tick(text, id);
        const now = read(text);
        const areKeysKept = now.every(({ keys }, at) => keys[0] === before[at].keys[0]);
        return (
          areKeysKept &&
          now.find((one) => one.id === id).ticked &&
          now.filter(({ ticked }) => ticked).length === step + 1
        );
      });
    },
    100,
  );
});
