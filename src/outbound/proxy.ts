import type { Dispatcher } from 'undici';
import { SetupError } from '../support/errors.js';
import { isLoopback } from '../support/loopback.js';

let direct: Dispatcher | undefined;
let proxied: Dispatcher | undefined;

/** Goes by `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. To a proxy, loopback would be its own, so that is always direct. */
export async function dispatcherFor({ hostname }: URL): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  if (isLoopback(hostname)) {
    direct ??= new Agent();
    return direct;
  }
  const [httpProxy, httpsProxy] = ['HTTP_PROXY', 'HTTPS_PROXY'].map(proxyIn);
  // Many proxies tunnel to port 443 only, so plain HTTP is sent as it is.
  proxied ??= new EnvHttpProxyAgent({ httpProxy, httpsProxy, proxyTunnel: false });
  return proxied;
}

function proxyIn(name: string): string {
  const value = (process.env[name.toLowerCase()] || process.env[name] || '').trim();
  // curl and git take `proxy:3128`, so people write that.
  const url = !value || value.includes('://') ? value : `http://${value}`;
  if (url && !URL.canParse(url)) throw new SetupError(`${name} is not a valid URL.`);
  return url;
}
