import { type Static, Type } from '@sinclair/typebox';
import { Webhook } from 'standardwebhooks';
import { HttpUrl, Id, Strict } from '../../schemas/common.js';
import { TimeoutSeconds } from '../../schemas/config.js';
import { call, configuredUrl, faultOf, retryAfterMs } from '../outbound/call.js';
import { RejectedError, TransientError } from '../outbound/faults.js';
import { SetupError, unlessThrown } from '../support/errors.js';
import type { Notifier } from './notifier.js';

export const WebhookConfig = Strict({
  type: Type.Literal('webhook'),
  name: Type.Optional(Id),
  url: HttpUrl,
  secret: Type.String(),
  timeout_seconds: Type.Optional(TimeoutSeconds),
});
export type WebhookConfig = Static<typeof WebhookConfig>;

const NAME = 'The webhook';

/** Sends Standard Webhooks. */
export function createWebhookNotifier(config: WebhookConfig): Notifier {
  const url = configuredUrl('url', config.url);
  const signer = signerFor(config.secret);
  return {
    async send(id, { type, timestamp, data }, signal) {
      const body = JSON.stringify({ type, timestamp, data });
      const now = new Date();
      const reply = await call({
        name: NAME,
        url,
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'webhook-id': id,
          'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
          'webhook-signature': signer.sign(id, now, body),
        },
        body,
        signal,
        timeoutMs: (config.timeout_seconds ?? 15) * 1000,
        maxBytes: 0,
      });
      if (reply.ok) return `${NAME} answered HTTP ${reply.status}.`;
      // By the standard, only 410 asks the sender to stop. A 404 or 401 may be a receiver in mid-deploy.
      const { message } = faultOf(NAME, reply);
      throw reply.status === 410 ? new RejectedError(message, 410) : new TransientError(message, retryAfterMs(reply));
    },
  };
}

function signerFor(secret: string): Webhook {
  const signer = unlessThrown(() => new Webhook(secret));
  if (signer) return signer;
  throw new SetupError(
    'A webhook secret must be base64, with or without whsec_ before it. Make one with: echo whsec_$(openssl rand -base64 32)',
  );
}
