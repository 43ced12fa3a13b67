import { posix } from 'node:path';
import { oneLine } from '../../support/text.js';
import { isOutOfMemory, workerPool } from '../../support/worker-pool.js';
import type { Results } from './cases.js';
import { parseReport } from './parse-report.js';
import { MalformedReport } from './reports/report.js';

// More than this would hold up the service's other requests, so it is parsed on a thread of its own.
const INLINE_CHARACTERS = 200_000;
const TIME_LIMIT_MS = 120_000;
const WORKER_HEAP_MB = 1024;

type Reports = [reports: Map<string, string>, checkout: string];

const parseInWorker = workerPool<Reports, Results>(import.meta.url, 'parseAll', WORKER_HEAP_MB);

/** The cases of all the reports, or why one of them cannot be read. */
export async function parseReports(reports: Map<string, string>, checkout: string): Promise<Results> {
  if ([...reports.values()].reduce((sum, text) => sum + text.length, 0) <= INLINE_CHARACTERS) {
    return parseAll([reports, checkout]);
  }
  const timeLimit = AbortSignal.timeout(TIME_LIMIT_MS);
  return parseInWorker([reports, checkout], timeLimit).catch((error) => {
    if (!isOutOfMemory(error) && !timeLimit.aborted) throw error;
    return { cases: [], noReport: 'The report takes too much time or memory to parse' };
  });
}

export function parseAll([reports, checkout]: Reports): Results {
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
