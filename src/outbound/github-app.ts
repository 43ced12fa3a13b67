import { createPrivateKey } from 'node:crypto';
import { type Static, type TSchema, Type } from '@sinclair/typebox';
import { Strict } from '../../schemas/common.js';
import { SetupError } from '../support/errors.js';
import { RejectedError } from './faults.js';

export const GithubAppConfig = Strict({
  id: Type.Union([Type.Integer({ minimum: 1 }), Type.String({ pattern: '^[\\w.]+$' })], {
    'x-expected': "the App's id or its client id",
  }),
  private_key: Type.String({ minLength: 1 }),
});
export type GithubAppConfig = Static<typeof GithubAppConfig>;

/** A GET, or with a body a POST, as the App itself. */
export type AskAsApp = <T extends TSchema>(jwt: string, path: string, shape: T, body?: object) => Promise<Static<T>>;

const Installation = Type.Object({ id: Type.Integer() });
const Grant = Type.Object({ token: Type.String({ pattern: '^[!-~]+$' }), expires_at: Type.String() });
const App = Type.Object({ slug: Type.String({ minLength: 1 }) });

const RENEW_EARLY_MS = 5 * 60_000;

/** Makes a GitHub App's tokens for one repository. Each lasts an hour. */
export class GithubApp {
  private readonly appId: string | number;
  private readonly privateKey: string;
  private grant?: Static<typeof Grant>;

  constructor(
    config: GithubAppConfig,
    private readonly repository: string,
  ) {
    this.appId = config.id;
    this.privateKey = checkedKey(config.private_key);
  }

  async token(ask: AskAsApp): Promise<string> {
    if (this.grant && Date.parse(this.grant.expires_at) - Date.now() > RENEW_EARLY_MS) return this.grant.token;
    const jwt = await this.jwt();
    // Asked each time, since an App that is installed again has another installation.
    const { id } = await ask(jwt, `repos/${this.repository}/installation`, Installation).catch((error) => {
      if (!(error instanceof RejectedError && error.status === 404)) throw error;
      throw new RejectedError(`The GitHub App is not installed on ${this.repository}.`, error.status);
    });
    const scope = { repositories: this.repository.split('/').slice(1) };
    this.grant = await ask(jwt, `app/installations/${id}/access_tokens`, Grant, scope);
    return this.grant.token;
  }

  forgetToken(): void {
    this.grant = undefined;
  }

  /** The login that its posts have. */
  async login(ask: AskAsApp): Promise<string> {
    return `${(await ask(await this.jwt(), 'app', App)).slug}[bot]`;
  }

  private async jwt(): Promise<string> {
    const { createAppAuth } = await import('@octokit/auth-app');
    return (await createAppAuth({ appId: this.appId, privateKey: this.privateKey })({ type: 'app' })).token;
  }
}

/** A key that went through a variable often has `\n` for its line breaks. */
function checkedKey(text: string): string {
  try {
    const key = createPrivateKey(text.replaceAll('\\n', '\n').trim());
    if (key.asymmetricKeyType === 'rsa') return key.export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    // The library's message would not say which setting is wrong.
  }
  throw new SetupError("app.private_key must be the whole text of the App's .pem file, and not its path.");
}
