import fc from 'fast-check';
import t from 'tap';
import { decodeName, onDisk } from '#src/git/names.js';
import { holds } from '../support/property.js';

const survives = (bytes) => decodeName(bytes).isWellFormed() && Buffer.from(onDisk(decodeName(bytes))).equals(bytes);

t.test('any bytes come back as they were', (t) => holds(t, [fc.uint8Array()], (bytes) => survives(Buffer.from(bytes))));

t.test('UTF-8 is itself, but for a name that holds a stand-in', async (t) => {
  t.equal(onDisk(decodeName(Buffer.from('é 😀'))), 'é 😀');
  t.ok(survives(Buffer.from(decodeName(Buffer.of(0xe9)))));
});
