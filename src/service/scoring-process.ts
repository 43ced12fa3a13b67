import { buffer } from 'node:stream/consumers';
import { scoreBytes } from '../bench/read-corpus.js';
import { RequestError } from '../support/errors.js';

// Run as a program: reads a corpus on standard input, and writes its report, or what is wrong with it, as JSON.

try {
  process.stdout.write(JSON.stringify({ report: await scoreBytes(await buffer(process.stdin)) }));
} catch (error) {
  if (!(error instanceof RequestError)) throw error;
  process.stdout.write(JSON.stringify({ fault: error.message }));
}
