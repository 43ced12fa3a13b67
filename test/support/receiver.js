import { mockServer } from './mock.js';
import { eventually } from './wait.js';

const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;

export const webhookAt = (url, name) => ({ type: 'webhook', url, secret: SECRET, name });

/** A webhook receiver. `status(notification)` says how it answers; `taken` is what it accepted, in order. */
export async function startReceiver(t, { status = () => 200, name, port } = {}) {
  const [attempts, taken] = [[], []];
  const answer = async ({ headers, body }) => {
    const notification = { id: headers['webhook-id'], ...JSON.parse(body) };
    attempts.push(notification);
    const code = await status(notification);
    if (code === 200) taken.push(notification);
    return { status: code };
  };
  const { url } = await mockServer(t, answer, port);
  const types = () => taken.map(({ type }) => type);
  return {
    config: webhookAt(url, name),
    attempts,
    taken,
    types,
    has: (count) => eventually(() => taken.length >= count),
  };
}
