export interface BriefParts {
  task: string;
  /** How the gate runs the tests, where that is known. */
  testCommand?: string;
  /** Why the first attempt was of no use. */
  fault?: string;
}

const ROLE = `You are the examiner. Someone else will do the task below, and will never see what you write. Write the \
acceptance tests that decide whether they have done it. Do not do the task yourself.

You are in a scratch copy of the project as it is before the work.`;

const RULES = `## How to write the tests

1. Test only what the task clearly asks for. Where it leaves something open, such as the wording of a message, an \
order, or a name that it does not give, assert nothing about that. Every right solution must pass, however it is built.
2. Go through public interfaces: those that the project has, or that the task names. Do not import private helpers, \
mock the code under test, or read its source.
3. Include the task's own example, if it has one. Then add other cases of the same kind, with other values and the \
edges that the task implies, so that a solution fitted to the example, or to half of the task, fails. Five to eight \
tests are usually enough.
4. Work out each expected value from the task, and not from what the code does now.
5. Name each test for the requirement that it checks, and put no input or expected value in a name, a parameter's id \
or a file name. The names of the failing tests are all that the other party will be told. Write "rounds half a cent \
up", and not "round(2.5) is 3". Spell each name out where its test is declared: one built at run time is not passed on.
6. Put the tests in new files, beside the project's own and in their style, where its test command picks them up with \
no change to any setting. Put "acceptance" in each file's name, so that it clashes with none that the work adds. Only \
new test files and their text fixtures are kept: edits to existing files and new dependencies are thrown away.
7. The tests run with no network, and must give the same result every time.
8. Run them. At least one must fail now because the task is not done yet, and none because of a mistake of yours.

You need not commit. When the files are written, stop.`;

/** What the examiner reads on its standard input. */
export function examinerBrief({ task, testCommand, fault }: BriefParts): string {
  const parts = [
    ROLE,
    testCommand && `Its tests are run with: ${testCommand}`,
    `## The task\n\n${task.trim()}`,
    RULES,
    fault && `## Your first attempt could not be used\n\n${fault}\n\nIts files are still here. This is the last try.`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
