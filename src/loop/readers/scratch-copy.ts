import { lstat, readFile, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type ParseError, parse as parseJsonc, printParseErrorCode } from 'jsonc-parser';
import type { Cost } from '../../../schemas/readers.js';
import { type Prompt, withoutMentions } from '../../agents/mentions.js';
import type { Checkout } from '../../client/checkout.js';
import { removeFolder } from '../../lab/disk.js';
import { totalCost } from '../../support/cost.js';
import { lineAt, oneLine } from '../../support/text.js';
import { isRecord } from '../../validation/explain.js';
import type { Fields } from '../../validation/json.js';
import { type AgentTurn, startProgram } from '../agent.js';
import { INSIDE_RUN } from '../environment.js';
import { isLitter } from '../holdout.js';
import type { Program } from '../options.js';
import { Pauses } from '../pauses.js';
import { repoSettings, type Session } from '../session.js';
import { HOME_FOLDER } from '../walls/enclosure.js';
import { createWorkspace, NO_GIT_PLACE } from '../workspace/create.js';
import { ANSWER_FILES, type Assignment, type ReaderRole } from './briefs.js';

const MAX_ANSWER_BYTES = 2 ** 20;

/** A reader that a hook starts must not take itself for a part of the session that called the hook. */
const NO_OUTER_SESSION = Object.fromEntries(
  [
    'CLAUDECODE',
    'CLAUDE_PROJECT_DIR',
    'CLAUDE_CODE_SESSION_ID',
    'CLAUDE_CODE_MESSAGING_SOCKET',
    'CLAUDE_CODE_MESSAGING_TOKEN',
    'GEMINI_PROJECT_DIR',
    'GEMINI_CWD',
    'GEMINI_PLANS_DIR',
    'GEMINI_SESSION_ID',
  ].map((name) => [name, undefined]),
);

export interface ReaderTurn extends AgentTurn {
  /** What went wrong with the program, in a sentence or two. */
  trouble?: string;
  /** Its answer file. Absent where it wrote none, or one that cannot be read. */
  answer?: Fields;
  /** Why the file that it wrote cannot be read. */
  unreadable?: string;
}

/** The folder in which the examiner or the reviewer works. It lasts for one examination or one reading. */
export class ScratchCopy {
  /** Of all that has run here. */
  cost: Cost = {};

  private constructor(
    private readonly session: Session,
    private readonly role: ReaderRole,
    readonly checkout: Checkout,
    /** What `setup` made, or was copied as installed. */
    readonly made: readonly string[],
  ) {}

  /** Gives `work` a workspace at `commit`, and then removes it. */
  static async with<T>(
    session: Session,
    role: ReaderRole,
    { repo, commit }: { repo: string; commit: string },
    work: (copy: ScratchCopy) => Promise<T>,
  ): Promise<T> {
    const scratch = await session.enclosure.makeScratch();
    try {
      const folder = join(scratch, basename(session.checkout.root));
      const { copy, provided } = await createWorkspace(session, repoSettings(session, repo), folder, { head: commit });
      const made = provided.excluded.filter((path) => !provided.copied.includes(path));
      return await work(new ScratchCopy(session, role, copy, made));
    } finally {
      await removeFolder(scratch);
    }
  }

  /**
   * Runs the reader once. A limit is waited out or stops the run, as the agent's does.
   * What it prints is not shown: a log of it would give its tests away.
   */
  async run(program: Program, brief: string, { taskId }: Pick<Assignment, 'taskId'>): Promise<ReaderTurn> {
    const { session, role } = this;
    const { emit } = session;
    const { root } = this.checkout;
    const site = { root, home: join(dirname(root), HOME_FOLDER), checkout: this.checkout };
    const pauses = new Pauses(session, role);
    // The reviewer's brief quotes the agent, whose files must not arrive as the user's own words.
    const prompt: Prompt = role === 'reviewer' ? withoutMentions(program.command, brief) : { input: brief };
    const env = {
      ...NO_GIT_PLACE,
      ...NO_OUTER_SESSION,
      ...prompt.env,
      LOOPGATE_TASK: taskId,
      PWD: root,
      [INSIDE_RUN]: role,
    };
    for (;;) {
      // The commit may have a file of that name, which would pass for the answer.
      await this.remove(ANSWER_FILES[role]);
      let errors = '';
      const show = (text: string, stream: string): void => {
        if (stream === 'stderr') errors = (errors + text).slice(-300);
        emit({ type: 'waiting', what: `the ${role} is at work` });
      };
      const ran = await startProgram(session, role, program, prompt.input, { cwd: root, env, show, site });
      this.cost = totalCost([this.cost, ran]) ?? {};
      if (await pauses.waitOut(ran)) continue;
      const failure = ran.failure && `The ${role} ${ran.failure}. ${oneLine(errors, 300)}`.trim();
      return { ...ran, trouble: failure ?? ran.refused, ...(await this.readAnswer()) };
    }
  }

  /** Plain files that git would take, committed or not. A link could lead to any file on the machine. */
  async files(): Promise<string[]> {
    const { checkout } = this;
    const paths = [...new Set(await checkout.workingFiles())].filter((path) => !isLitter(path));
    const found = await Promise.all(paths.map((path) => lstat(join(checkout.root, path)).catch(() => undefined)));
    return paths.filter((_, at) => found[at]?.isFile());
  }

  remove(path: string): Promise<void> {
    return rm(join(this.checkout.root, path), { recursive: true, force: true });
  }

  private async readAnswer(): Promise<Pick<ReaderTurn, 'answer' | 'unreadable'>> {
    const name = ANSWER_FILES[this.role];
    const path = join(this.checkout.root, name);
    const found = await lstat(path).catch(() => undefined);
    if (!found) return {};
    if (!found.isFile() || found.size > MAX_ANSWER_BYTES)
      return { unreadable: `${name} must be a plain file of at most 1 MiB.` };
    const text = new TextDecoder().decode(await readFile(path));
    const errors: ParseError[] = [];
    const answer: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first)
      return {
        unreadable: `${name} is not JSON: ${printParseErrorCode(first.error)} on line ${lineAt(text, first.offset)}.`,
      };
    return isRecord(answer) ? { answer } : { unreadable: `${name} must hold one JSON object.` };
  }
}
