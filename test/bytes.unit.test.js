import fc from 'fast-check';
import t from 'tap';
import { decodeLossless, onDisk } from '#src/support/bytes.js';
import { holds } from './support/property.js';

const survives = (bytes) =>
  decodeLossless(bytes).isWellFormed() && Buffer.from(onDisk(decodeLossless(bytes))).equals(bytes);

t.test('any bytes come back as they were', (t) => holds(t, [fc.uint8Array()], (bytes) => survives(Buffer.from(bytes))));

t.test('UTF-8 is itself, but for a name that holds a stand-in', async (t) => {
  t.equal(onDisk(decodeLossless(Buffer.from('é 😀'))), 'é 😀');
  t.ok(survives(Buffer.from(decodeLossless(Buffer.of(0xe9)))));
});
