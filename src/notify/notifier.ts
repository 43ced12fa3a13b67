import type { Notification } from '../../schemas/notification.js';

export interface Notifier {
  /**
   * Delivers once, and returns a few words on the receiver's answer. It is called again with the same `id` after a
   * failure or a crash. No answer or error holds a secret, and a receiver's URL is one. A `RejectedError` ends the
   * tries, and a `TransientError` may say when to make the next.
   */
  send(id: string, notification: Notification, signal: AbortSignal): Promise<string>;
}
