import { once } from 'node:events';
import { posix } from 'node:path';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { oneLine } from '../../support/text.js';
import type { Results } from './cases.js';
import { parseReport } from './parse-report.js';
import { MalformedReport } from './reports/report.js';

// More than this would hold up the service's other requests, so it is parsed on a thread of its own.
const INLINE_CHARACTERS = 200_000;
const TIME_LIMIT_MS = 120_000;

/** The cases of all the reports, or why one of them cannot be read. */
export async function parseReports(reports: Map<string, string>, checkout: string): Promise<Results> {
  if ([...reports.values()].reduce((sum, text) => sum + text.length, 0) <= INLINE_CHARACTERS) {
    return parseAll(reports, checkout);
  }
  const worker = new Worker(new URL(import.meta.url), {
    workerData: { junitReports: reports, checkout },
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  try {
    return (await once(worker, 'message', { signal: AbortSignal.timeout(TIME_LIMIT_MS) }))[0];
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'ERR_WORKER_OUT_OF_MEMORY' && code !== 'ABORT_ERR') throw error;
    return { cases: [], noReport: 'The report takes too much time or memory to parse' };
  } finally {
    await worker.terminate();
  }
}

function parseAll(reports: Map<string, string>, checkout: string): Results {
  const parsed: Results['cases'][] = [];
  for (const [path, text] of reports) {
    try {
      const cases = parseReport(text, checkout);
      parsed.push(path.includes('/') ? cases.map((one) => ({ ...one, reportFolder: posix.dirname(path) })) : cases);
    } catch (error) {
      if (!(error instanceof MalformedReport)) throw error;
      return { cases: [], noReport: `The report ${oneLine(path)} ${error.message}` };
    }
  }
  return { cases: parsed.flat() };
}

if (!isMainThread && workerData?.junitReports) {
  parentPort?.postMessage(parseAll(workerData.junitReports, workerData.checkout));
}
