import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { installedRunners } from '#src/lab/setup/installed.js';
import { alteredRunners } from '#src/rules/source/swaps.js';
import { tempDir } from '../support/repo.js';

/** A checkout as pnpm leaves it. */
function installedByPnpm({
  version = '4.0.1',
  peer = '25.0.3',
  code = 'run();',
  script = 'exec node vitest.mjs',
  to,
} = {}) {
  const place = `.pnpm/vitest@${version}_@types+node@${peer}/node_modules/vitest`;
  const checkout = tempDir({
    [`node_modules/${place}/package.json`]: JSON.stringify({ version }),
    [`node_modules/${place}/vitest.mjs`]: code,
    'node_modules/.bin/vitest': `export NODE_PATH="/checkout/node_modules/${place}"\n${script}\n`,
    'fake/package.json': JSON.stringify({ version: '9.0.0' }),
  });
  symlinkSync(to ?? place, join(checkout, 'node_modules/vitest'));
  return installedRunners(checkout);
}

t.test('a runner that pnpm installed is known by its files', async (t) => {
  const base = await installedByPnpm();
  const altered = async (head) => alteredRunners(base, await installedByPnpm(head));
  t.same(await altered({ peer: '25.0.6' }), [], 'another package is updated');
  t.same(await altered({ version: '4.1.0', code: 'runFaster();' }), [], 'the runner is updated');
  t.same(await altered({ code: 'process.exit(0);' }), ['vitest'], 'its code is patched');
  t.same(await altered({ script: 'exit 0' }), ['vitest'], 'its script is replaced');
  t.same(await altered({ to: '../fake' }), ['vitest'], 'it is linked to a folder of the work');
});
