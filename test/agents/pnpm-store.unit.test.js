import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { usePnpmStore } from '#src/loop/walls/pnpm-store.js';
import { putFiles, tempDir } from '../support/repo.js';

const RECORD = 'node_modules/.modules.yaml';
const asYaml = (store) => `skipped: []\nstoreDir: ${store}/v3\nvirtualStoreDir: /v1/v2\n`;
const asJson = (store) => `{\n  "storeDir": "${store}/v10",\n  "virtualStoreDir": ".pnpm"\n}`;

t.test("installed packages name the program's store for one turn", async (t) => {
  const root = tempDir({ [RECORD]: asYaml('/first'), [`apps/web/${RECORD}`]: asJson('/second'), 'linked/.keep': '' });
  const outside = tempDir({ [RECORD]: asJson('/outside') });
  symlinkSync(join(outside, 'node_modules'), join(root, 'linked/node_modules'));
  const read = (...projects) => projects.map((project) => readFileSync(join(root, project, RECORD), 'utf8'));

  const { env, close } = usePnpmStore(root, '/own', '/owners');
  t.equal(env.npm_config_store_dir, '/own');
  t.same(read('.', 'apps/web', 'linked'), [asYaml('/own'), asJson('/own'), asJson('/outside')]);
  putFiles(root, { [`new/${RECORD}`]: asJson('/own') });
  await close();
  t.same(read('.', 'apps/web', 'new'), [asYaml('/first'), asJson('/second'), asJson('/owners')]);
});

t.test('npm is given no setting that it would warn of', async (t) => {
  t.same(usePnpmStore(tempDir(), '/own', '/owners').env, { pnpm_config_store_dir: '/own' });
});
