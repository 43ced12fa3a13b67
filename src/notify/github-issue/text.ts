import type { Notification } from '../../../schemas/notification.js';
import { messageFor, type Style } from '../message.js';

// In a code span GitHub sees no mention, reference, link or emoji.
const STYLE: Style = { literal: (text) => `\`${text.replaceAll('`', "'")}\``, maxItems: 100 };

/** Notifications with the same title share one open issue. */
export function titleFor({ type, data }: Notification): string {
  if (type === 'test') return 'Test notification from loopgate';
  if (type === 'review.requested') return `Review requested: ${data.goal}`;
  if (type === 'run.gave_up') return `Loop gave up: ${data.goal ?? data.list ?? data.lane ?? 'no goal'}`;
  return data.lane ? `Lane stall: ${data.lane}` : `Goal needs a person: ${data.goal}`;
}

/** The line by which a delivery is found again. */
export function markOf(id: string): string {
  return `Delivery: ${STYLE.literal(id)}`;
}

export function bodyFor(id: string, notification: Notification): string {
  const { headline, facts } = messageFor(notification, STYLE);
  return [headline, facts.map((fact) => `- ${fact}`).join('\n'), markOf(id)].join('\n\n');
}
