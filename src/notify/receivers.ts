import { type Static, Type } from '@sinclair/typebox';
import { RejectedError, TransientError } from '../outbound/faults.js';
import { createGithubIssueNotifier, GithubIssueConfig } from './github-issue.js';
import { DeliveryError, type Notifier } from './notifier.js';
import { createSlackNotifier, SlackConfig } from './slack.js';
import { createWebhookNotifier, WebhookConfig } from './webhook.js';

export const ReceiverConfig = Type.Union([WebhookConfig, SlackConfig, GithubIssueConfig]);
export type ReceiverConfig = Static<typeof ReceiverConfig>;

/** Throws a `SetupError` for a configuration that cannot work. It calls no one. */
export function createNotifier(config: ReceiverConfig): Notifier {
  const notifier = notifierOfType(config);
  return { send: (id, notification, signal) => notifier.send(id, notification, signal).catch(throwWithAdvice) };
}

function notifierOfType(config: ReceiverConfig): Notifier {
  switch (config.type) {
    case 'webhook':
      return createWebhookNotifier(config);
    case 'slack':
      return createSlackNotifier(config);
    case 'github-issue':
      return createGithubIssueNotifier(config);
  }
}

function throwWithAdvice(error: unknown): never {
  if (error instanceof TransientError) throw new DeliveryError(error.message, { retryAfterMs: error.retryAfterMs });
  if (error instanceof RejectedError) throw new DeliveryError(error.message, { permanent: true });
  throw error;
}
