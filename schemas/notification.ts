import { type Static, Type } from '@sinclair/typebox';
import { Count, Id, OneOf, PageQuery, Strict, Time } from './common.js';

export const NotificationType = OneOf([
  'lane.stalled',
  'lane.resumed',
  'lane.stalled_again',
  'lane.silent',
  'goal.exhausted',
  'goal.refused',
  'test',
]);
export type NotificationType = Static<typeof NotificationType>;

// Other agents read these, so the data is ids and numbers: no title, claim, subject or test output.
export const NotificationData = Strict({
  lane: Type.Optional(Id),
  goal: Type.Optional(Id),
  escalation: Type.Optional(Type.String()),
  cycle: Type.Optional(Count),
  streak: Type.Optional(Count),
  first_cycle: Type.Optional(Count),
  last_cycle: Type.Optional(Count),
  unmoved: Type.Optional(Type.Array(Type.String())),
  last_heard_at: Type.Optional(Time),
  silent_after_seconds: Type.Optional(Count),
  turns: Type.Optional(Count),
  decision: Type.Optional(Type.String()),
  next_step: Type.String({ description: 'What the person can do, such as how to close the escalation.' }),
});
export type NotificationData = Static<typeof NotificationData>;

export const Notification = Strict({ type: NotificationType, timestamp: Time, data: NotificationData });
export type Notification = Static<typeof Notification>;

export const DeliveryStatus = OneOf(['waiting', 'delivered', 'failed', 'dismissed']);
export type DeliveryStatus = Static<typeof DeliveryStatus>;

export const Delivery = Strict({
  id: Type.String({ description: 'The same on every attempt.' }),
  receiver: Type.String(),
  notification: Notification,
  status: DeliveryStatus,
  attempts: Count,
  last_attempt_at: Type.Optional(Time),
  next_attempt_at: Type.Optional(Time),
  answer: Type.Optional(Type.String({ description: 'How the last attempt ended.' })),
});
export type Delivery = Static<typeof Delivery>;

export const DeliveryQuery = Strict({ ...PageQuery.properties, status: Type.Optional(DeliveryStatus) });
export type DeliveryQuery = Static<typeof DeliveryQuery>;

export const ReceiverAnswer = Strict({ receiver: Type.String(), delivered: Type.Boolean(), answer: Type.String() });
export type ReceiverAnswer = Static<typeof ReceiverAnswer>;
