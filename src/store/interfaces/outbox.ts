import type { Page } from '../../../schemas/common.js';
import type { Delivery, DeliveryQuery } from '../../../schemas/notification.js';

/** Deliveries that share a receiver and a stream go out in the order in which they were first put. */
export interface Outbox {
  get(id: string): Promise<Delivery | undefined>;
  put(delivery: Delivery): Promise<void>;
  /** Newest first. */
  list(query: DeliveryQuery): Promise<Page<Delivery>>;
  /** The oldest waiting delivery of each receiver and stream, oldest first. */
  heads(): Promise<Delivery[]>;
  head(receiver: string, stream: string): Promise<Delivery | undefined>;
  countFailed(): Promise<number>;
  /** Removes some that were delivered or dismissed, and were raised before `time`. */
  prune(time: number): Promise<number>;
}

export function streamOf({ notification: { data } }: Delivery): string {
  return data.lane ?? `goal/${data.goal}`;
}
