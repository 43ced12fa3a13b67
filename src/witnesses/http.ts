import { validateHeaderName, validateHeaderValue } from 'node:http';
import { type Static, Type } from '@sinclair/typebox';
import { Value } from '@sinclair/typebox/value';
import { HttpUrl, Strict } from '../../schemas/common.js';
import { TimeoutSeconds } from '../../schemas/config.js';
import { Finding, WitnessResult } from '../../schemas/witness.js';
import { call, configuredUrl, faultOf } from '../outbound/call.js';
import { readJson } from '../outbound/read.js';
import { redact } from '../outbound/secrets.js';
import { SetupError } from '../support/errors.js';
import { quote } from '../support/text.js';
import { type Backend, gateTimeout } from './backend.js';

export const HttpWitnessConfig = Strict({
  type: Type.Literal('http'),
  url: HttpUrl,
  headers: Type.Optional(Type.Record(Type.String(), Type.String())),
  timeout_seconds: Type.Optional(TimeoutSeconds),
});
export type HttpWitnessConfig = Static<typeof HttpWitnessConfig>;

const NAME = 'The http witness';

// Any word may be the outcome here: the gate refuses one that it does not know, and keeps the rung.
const Answer = Type.Object({
  ...WitnessResult.properties,
  outcome: Type.String(),
  findings: Type.Optional(Type.Array(Type.Object(Finding.properties))),
});

export function createHttpBackend(config: HttpWitnessConfig): Backend {
  const url = configuredUrl('url', config.url);
  const headers = checkedHeaders(config.headers ?? {});
  const secrets = secretsIn(url, headers);
  const timeoutMs = (config.timeout_seconds ?? 30) * 1000;
  return {
    timeoutMs: gateTimeout(timeoutMs),
    async look(request, { repo, commit, base, rangeStart, signal }) {
      const reply = await call({
        name: NAME,
        url,
        method: 'POST',
        headers: { accept: 'application/json', 'content-type': 'application/json', ...headers },
        body: JSON.stringify({ ...request, repo: repo.name, commit, base: base ?? rangeStart }),
        signal,
        timeoutMs,
      });
      if (!reply.ok) throw faultOf(NAME, reply);
      // Cleaning drops the fields, such as `sandbox` and `tests`, that only the service's own runs may set.
      return Value.Clean(Answer, readJson(NAME, redact(reply.text, secrets), Answer)) as WitnessResult;
    },
  };
}

function checkedHeaders(headers: Record<string, string>): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]): [string, string] => {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value.trim());
    } catch {
      throw new SetupError(`The header ${quote(name)} has a character that HTTP does not allow in its name or value.`);
    }
    return [name.toLowerCase(), value.trim()];
  });
  return Object.fromEntries(entries);
}

/** What a witness might repeat when it turns a caller away. Its answer goes to the agent. */
function secretsIn(url: URL, headers: Record<string, string>): string[] {
  const named = [...Object.entries(headers), ...url.searchParams];
  const credentials = named.filter(([name]) => /auth|token|key|secret|pass|cookie|sig/i.test(name));
  return [url.password, ...credentials.flatMap(([, value]) => value.split(' '))];
}
