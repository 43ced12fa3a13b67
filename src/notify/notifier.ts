import type { Notification } from '../../schemas/notification.js';

export interface Notifier {
  /**
   * Delivers once, and returns a few words on the receiver's answer. It is called again with the same `id` after a
   * failure or a crash. No answer or error holds a secret, and a receiver's URL is one.
   */
  send(id: string, notification: Notification, signal: AbortSignal): Promise<string>;
}

/** Says how to go on after a failed attempt. Any other error is tried again with the usual backoff. */
export class DeliveryError extends Error {
  constructor(
    message: string,
    readonly advice: { permanent?: boolean; retryAfterMs?: number } = {},
  ) {
    super(message);
  }
}
