import { createHmac } from 'node:crypto';
import { type Static, Type } from '@sinclair/typebox';
import { RejectedError, UnreadableError } from '../../outbound/faults.js';
import type { GithubClient } from '../../outbound/github.js';

const Post = Type.Object({
  body: Type.Optional(Type.String()),
  user: Type.Optional(Type.Object({ login: Type.String() })),
});

const Issue = Type.Object({
  ...Post.properties,
  number: Type.Integer(),
  title: Type.String(),
  state: Type.Optional(Type.String()),
  labels: Type.Optional(Type.Array(Type.Unknown())),
  pull_request: Type.Optional(Type.Unknown()),
});
export type Issue = Static<typeof Issue>;

/** The issues that the token itself opened. A stranger's issue of the same title must not silence an alarm. */
export class OwnIssues {
  private login: string | undefined;
  private readonly path: string;

  constructor(
    private readonly github: GithubClient,
    private readonly token: string,
  ) {
    this.path = `${github.repo}/issues`;
  }

  /** Oldest first. Labels are no filter, since a person may take them off. */
  async titled(
    title: string,
    filter: { state: 'open' | 'closed'; since?: string },
    signal: AbortSignal,
  ): Promise<Issue[]> {
    this.login ??= await loginOf(this.github, signal);
    const query = { ...filter, ...(this.login && { creator: this.login }) };
    return (await this.github.pages(this.path, query, Type.Array(Issue), signal))
      .flat()
      .filter((issue) => issue.title === title && (issue.state ?? 'open') === filter.state && this.isOwn(issue))
      .sort((a, b) => a.number - b.number);
  }

  /** Whether the issue's author wrote `mark` in it, or in a comment since that time. */
  async holds(issue: Issue, mark: string, since: string, signal: AbortSignal): Promise<boolean> {
    if (issue.body?.includes(mark)) return true;
    const pages = await this.github.pages(`${this.path}/${issue.number}/comments`, { since }, Type.Array(Post), signal);
    return pages.flat().some(({ user, body }) => user?.login === issue.user?.login && body?.includes(mark));
  }

  async open(title: string, text: string, labels: readonly string[], signal: AbortSignal): Promise<Issue> {
    const body = this.login ? text : `${text}\n${this.sealFor(title)}`;
    const issue = await this.github.post(this.path, { title, body, labels }, Issue, signal);
    this.login ??= issue.user?.login;
    return issue;
  }

  async comment(issue: Issue, body: string, signal: AbortSignal): Promise<void> {
    await this.github.post(`${this.path}/${issue.number}/comments`, { body }, Post, signal);
  }

  private isOwn({ user, title, body = '', pull_request }: Issue): boolean {
    if (!user || pull_request) return false;
    if (this.login) return user.login.toLowerCase() === this.login.toLowerCase();
    // Anyone can copy a seal, but only an app that the repository installed can post as a bot.
    return user.login.endsWith('[bot]') && body.includes(this.sealFor(title));
  }

  /** Shows that the token wrote an issue, where GitHub will not say who the token is. */
  private sealFor(title: string): string {
    return `Seal: \`${createHmac('sha256', this.token).update(`${this.path} ${title}`).digest('base64url')}\``;
  }
}

const Account = Type.Object({ login: Type.String({ minLength: 1 }) });
const Viewer = Type.Object({ data: Type.Object({ viewer: Account }) });

/** The login that the token acts as, or undefined where GitHub will not say. */
async function loginOf(github: GithubClient, signal: AbortSignal): Promise<string | undefined> {
  const ofApp = await github.appLogin(signal);
  if (ofApp) return ofApp;
  try {
    return (await github.get('user', Account, signal)).login;
  } catch (error) {
    if (!(error instanceof RejectedError && error.status === 403)) throw error;
  }
  // App and workflow tokens may not read /user, but GraphQL names their bot.
  try {
    return (await github.query('{ viewer { login } }', Viewer, signal)).data.viewer.login;
  } catch (error) {
    if (error instanceof RejectedError || error instanceof UnreadableError) return undefined;
    throw error;
  }
}
