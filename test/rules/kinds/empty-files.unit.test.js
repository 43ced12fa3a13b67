import { createHash } from 'node:crypto';
import t from 'tap';
import { committedSecrets } from '#src/rules/harm/secrets.js';
import { changedFiles } from '#src/rules/kinds/changed-files.js';
import { treesOf } from '#src/rules/tests/old-tests.js';
import { layoutOf } from '../../support/layout.js';
import { scriptedLab } from '../../support/scripted-claims.js';
import { base as files, tests } from './library.js';

for (const hash of ['sha1', 'sha256']) {
  t.test(`an empty file counts as read in a ${hash} repository`, async (t) => {
    const [base, head] = [layoutOf(files), layoutOf({ ...files, 'src/empty.js': '' })];
    head.set('src/empty.js', { ...head.get('src/empty.js'), id: createHash(hash).update('blob 0\0').digest('hex') });
    const { lab, claimOf } = await scriptedLab(tests, base);
    const claim = claimOf({ base, head, work: 'some' }, []);
    t.match(await changedFiles(claim, lab), [{ path: 'src/empty.js', isOpaque: false }]);
    t.same((await (await treesOf(claim, lab)).changedSource()).unread, []);
    t.notOk((await committedSecrets(claim)).seen);
  });
}
