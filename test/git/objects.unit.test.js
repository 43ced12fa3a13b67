import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { GitError } from '#src/git/command.js';
import { parseCommit, parseTree } from '#src/git/objects.js';
import { onDisk } from '#src/support/bytes.js';
import { holds } from '../support/property.js';

const ID = 'a'.repeat(40);
const KINDS = {
  100644: 'file',
  100664: 'file',
  100755: 'executable',
  120000: 'symlink',
  160000: 'submodule',
  40000: 'folder',
};
const anyId = fc.uint8Array({ minLength: 20, maxLength: 20 }).map((bytes) => Buffer.from(bytes).toString('hex'));
const anyName = fc.string({ unit: 'binary', minLength: 1 }).filter((name) => !/^\.|[\0/]/.test(name));
const anyEntries = fc.uniqueArray(fc.tuple(fc.constantFrom(...Object.keys(KINDS)), anyName, anyId), {
  selector: ([, name]) => name,
});
const treeOf = (entries) =>
  Buffer.concat(entries.flatMap(([mode, name, id]) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(id, 'hex')]));

t.test('a tree reads back as it was written', (t) =>
  holds(t, [anyEntries], (entries) => {
    const expected = entries.map(([mode, path, id]) => ({ path: Buffer.from(path), kind: KINDS[mode], id }));
    const read = [...parseTree(ID, treeOf(entries)).values()];
    assert.deepEqual(
      read.map((entry) => ({ ...entry, path: Buffer.from(onDisk(entry.path)) })),
      expected,
    );
  }),
);

t.test('a damaged tree is refused, or holds only names that stay in their folder', (t) =>
  holds(t, [anyEntries, fc.nat(), fc.constantFrom(0, 32, 46, 47), fc.nat(30)], (entries, at, byte, cut) => {
    const bytes = treeOf(entries);
    bytes[at % bytes.length] = byte;
    try {
      const names = [...parseTree(ID, bytes.subarray(0, Math.max(0, bytes.length - cut))).keys()];
      assert.ok(names.every((name) => !['', '.', '..'].includes(name) && !name.includes('/')));
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
    }
  }),
);

t.test("nothing in a commit's message or later headers can pass for a parent", (t) =>
  holds(t, [anyId, fc.array(anyId, { maxLength: 3 }), fc.string({ unit: 'binary' })], (tree, parents, body) => {
    const head = [
      `tree ${tree}`,
      ...parents.map((id) => `parent ${id}`),
      'author A <a@example.com> 1 +0000',
      `parent ${ID}`,
    ];
    const commit = parseCommit(ID, Buffer.from(`${head.join('\n')}\n\nSubject\r\n\nparent ${ID}\n${body}`));
    assert.deepEqual([commit.tree, commit.parents, commit.subject], [tree, parents, 'Subject']);
  }),
);
