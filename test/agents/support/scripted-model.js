// node scripted-model.js PORT SCRIPT LOG COMMAND...: serves a model on loopback for as long as the command runs.
// SCRIPT is a JSON list of steps, of which the last repeats: {text}, {shell}, {tool, input}, or {status} for an error.
// An error may have a `message`, `headers`, and more fields in `error`. {resetsIn} is a usage limit of so many seconds.
// A step with `when` is kept for a request that holds those words. One with `after` waits for that file to exist.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DIALECTS } from './dialects.js';

const [port, scriptFile, logFile, program, ...args] = process.argv.slice(2);
const steps = JSON.parse(readFileSync(scriptFile, 'utf8'));
/** For what a program asks on the side, with no tools: a title, or which model to use. */
const ASIDE = { text: '{"title":"Task","complexity_reasoning":"Small.","complexity_score":1}' };
let replies = 0;

function nextStep(request) {
  const kept = steps.findIndex(({ when }) => when && request.includes(when));
  const at = kept >= 0 ? kept : steps.findIndex(({ when }) => !when);
  return at === steps.length - 1 ? steps[at] : steps.splice(at, 1)[0];
}

async function answer(incoming, response) {
  const request = await text(incoming);
  const dialect = incoming.method === 'POST' && DIALECTS.find(({ path }) => path.test(incoming.url));
  if (!dialect) return response.writeHead(404).end();
  const offered = dialect.toolNames(JSON.parse(request));
  const step = offered.length > 0 ? nextStep(request) : ASIDE;
  appendFileSync(logFile, `${JSON.stringify({ request, offered, step })}\n`);
  while (step.after && !existsSync(step.after)) await sleep(50);
  const failure = step.resetsIn === undefined ? step : { status: 429, ...dialect.usageLimit(step.resetsIn) };
  if (failure.status) {
    const { status, headers, message = `Scripted ${status}.`, error } = failure;
    const body = dialect.failure(status, message);
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    return response.end(JSON.stringify({ ...body, error: { ...body.error, ...error } }));
  }
  const reply = step.shell ? dialect.shellCall(step.shell, offered) : step;
  const events = [...dialect.events(reply, `reply_${process.hrtime.bigint()}_${++replies}`)];
  if (incoming.url.endsWith(':generateContent')) {
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(events[0]));
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${JSON.stringify(event)}\n\n`);
  }
  return response.end();
}

// Closing an idle connection would race with the program's next request on it.
await once(createServer({ keepAliveTimeout: 0 }, answer).listen(Number(port), '127.0.0.1'), 'listening');
const [code] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
process.exit(code ?? 1);
