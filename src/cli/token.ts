import { loadConfig } from '../config/load.js';
import { ensureKey, keyFileIn, readKey } from '../config/operator-key.js';
import { SetupError } from '../support/errors.js';
import { isLoopbackUrl, refuseInsideRun, servedAt } from './connect.js';
import { INSIDE_RUN, setting } from './environment.js';
import { commandLine } from './output.js';

export interface TokenOptions {
  config?: string;
  /** True is the address that the configuration gives `serve`. */
  link?: string | true;
}

export async function printToken({ config: file, link }: TokenOptions): Promise<void> {
  refuseInsideRun();
  const config = await loadConfig({ file });
  if (config.tokens.length > 0) {
    throw new SetupError(
      `${config.file} has tokens, so its service has no key. Use the secret of a token with the role operator.`,
    );
  }
  const url = link === true ? servedAt(config) : link;
  if (url !== undefined && !isLoopbackUrl(url))
    throw new SetupError('--link takes the address of a service on this machine, as in http://127.0.0.1:8787.');
  const isNew = !readKey(config.data_dir);
  const key = ensureKey(config.data_dir);
  // In the wrong folder, this is the only sign that the key is not that of the service which is running.
  if (isNew) process.stderr.write(`loopgate: made a new key, in ${keyFileIn(config.data_dir)}.\n`);
  process.stdout.write(`${url ? signInLink(url, key) : key}\n`);
}

/** Shows the sign-in link at a terminal. Any other output may be a log, which is told how to get the link. */
export function announceDashboard(
  url: string,
  key: string,
  config: string | undefined,
  log: (line: string) => void,
): void {
  const terminal = [process.stderr, process.stdout].find(({ isTTY }) => isTTY);
  if (terminal && !setting(INSIDE_RUN)) terminal.write(`Open the dashboard, signed in: ${signInLink(url, key)}\n`);
  else
    log(
      `the dashboard is at ${url}/ and this prints a link that signs in: ${commandLine(['token', '--link', url], { config })}`,
    );
}

/** A browser does not send the fragment, so the key reaches no request log. */
function signInLink(url: string, key: string): string {
  return `${new URL(url).origin}/#key=${encodeURIComponent(key)}`;
}
