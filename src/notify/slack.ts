import { type Static, Type } from '@sinclair/typebox';
import { HttpUrl, Id, Strict } from '../../schemas/common.js';
import { TimeoutSeconds } from '../../schemas/config.js';
import type { Notification } from '../../schemas/notification.js';
import { call, configuredUrl, faultOf } from '../outbound/call.js';
import { clip } from '../support/text.js';
import { messageFor, type Style } from './message.js';
import type { Notifier } from './notifier.js';

export const SlackConfig = Strict({
  type: Type.Literal('slack'),
  name: Type.Optional(Id),
  url: HttpUrl,
  timeout_seconds: Type.Optional(TimeoutSeconds),
});
export type SlackConfig = Static<typeof SlackConfig>;

const MAX_SECTION_LENGTH = 3000;

const STYLE: Style = {
  literal: (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
  maxItems: 10,
};

/** Posts to an incoming webhook. */
export function createSlackNotifier(config: SlackConfig): Notifier {
  const url = configuredUrl('url', config.url);
  return {
    async send(_id, notification, signal) {
      const reply = await call({
        name: 'Slack',
        url,
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(payloadFor(notification)),
        signal,
        timeoutMs: (config.timeout_seconds ?? 15) * 1000,
      });
      // Slack answers with one word, such as channel_is_archived. Anything longer might repeat the URL.
      const word = /^[a-z_]{1,60}$/.exec(reply.text.trim())?.[0];
      if (!reply.ok) throw faultOf('Slack', reply, word);
      if (word !== 'ok') throw new Error('Slack did not answer "ok". Check that the url is an incoming webhook.');
      return 'Slack answered "ok".';
    },
  };
}

function payloadFor(notification: Notification): object {
  const { headline, facts } = messageFor(notification, STYLE);
  const text = clip([headline, ...facts].join('\n'), MAX_SECTION_LENGTH);
  // Plain text has no links. This one is the service's own address and a review's id, so it is safe as markup.
  const { url } = notification.data;
  const link = url && { type: 'section', text: { type: 'mrkdwn', text: `<${STYLE.literal(url)}|Open the review>` } };
  return {
    // What a phone's notification shows.
    text,
    mrkdwn: false,
    parse: 'none',
    unfurl_links: false,
    unfurl_media: false,
    blocks: [{ type: 'section', text: { type: 'plain_text', text, emoji: false } }, ...(link ? [link] : [])],
  };
}
