import { type Static, Type } from '@sinclair/typebox';
import { createGithubIssueNotifier, GithubIssueConfig } from './github-issue.js';
import type { Notifier } from './notifier.js';
import { createSlackNotifier, SlackConfig } from './slack.js';
import { createWebhookNotifier, WebhookConfig } from './webhook.js';

export const ReceiverConfig = Type.Union([WebhookConfig, SlackConfig, GithubIssueConfig]);
export type ReceiverConfig = Static<typeof ReceiverConfig>;

/** Throws a `SetupError` for a configuration that cannot work. It calls no one. */
export function createNotifier(config: ReceiverConfig): Notifier {
  switch (config.type) {
    case 'webhook':
      return createWebhookNotifier(config);
    case 'slack':
      return createSlackNotifier(config);
    case 'github-issue':
      return createGithubIssueNotifier(config);
  }
}
