export { type AdjudicateOptions, LoopgateClient } from './client.js';
export { LoopgateError } from './errors.js';
export { type CheckoutOptions, type CheckoutTurn, judgeCheckout } from './judge-checkout.js';
export type { ClientOptions } from './transport.js';
