import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import type { Report } from '../../schemas/bench.js';
import { scoreBytes } from '../bench/read-corpus.js';
import { RequestError } from '../support/errors.js';

const SMALL_BYTES = 64 * 1024;
const HEAP_MEGABYTES = 768;
const SCRIPT = fileURLToPath(new URL('./scoring-process.js', import.meta.url));

const scoring = new PQueue({ concurrency: 1 });

/** A large corpus is scored in a process of its own, so that it can neither keep probes waiting nor exhaust memory. */
export function scoreUpload(bytes: Buffer, signal: AbortSignal): Promise<Report> {
  return bytes.length <= SMALL_BYTES ? scoreBytes(bytes) : scoring.add(() => scoreApart(bytes, signal), { signal });
}

async function scoreApart(bytes: Buffer, signal: AbortSignal): Promise<Report> {
  const run = promisify(execFile)(process.execPath, [`--max-old-space-size=${HEAP_MEGABYTES}`, SCRIPT], {
    signal,
    env: {},
  });
  run.child.stdin?.on('error', () => {}).end(bytes);
  const { stdout } = await run.catch((error) => {
    if (!/out of memory|invalid size/i.test(error.stderr)) throw error;
    throw new RequestError(413, `The corpus takes more than ${HEAP_MEGABYTES} MB to score. Split it.`);
  });
  const { report, fault }: { report: Report; fault?: string } = JSON.parse(stdout);
  if (fault) throw new RequestError(400, fault);
  return report;
}
