import { Type } from '@sinclair/typebox';
import { RejectedError, UnreadableError } from '../../outbound/faults.js';
import type { GithubClient } from '../../outbound/github.js';

const Account = Type.Object({ login: Type.String({ minLength: 1 }) });
const Viewer = Type.Object({ data: Type.Object({ viewer: Account }) });

/** The login that the token acts as, or undefined where GitHub will not say. */
export async function loginOf(github: GithubClient, signal: AbortSignal): Promise<string | undefined> {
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
