import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import t from 'tap';
import { withBubblewrap } from '../support/claims.js';

const NOBODY = { uid: 65_534, gid: 65_534 };
const asNobody = (args) =>
  promisify(execFile)(process.execPath, args, {
    ...NOBODY,
    env: { PATH: '/usr/local/bin:/usr/bin:/bin', HOME: '/nonexistent', TAP_TIMEOUT: '600' },
  }).catch((error) => error);

async function whyNot() {
  if (process.getuid() !== 0) return 'walls.test.js itself runs as a user who is not root';
  return (await asNobody(['--check', 'test/lab/walls.test.js'])).code ? 'only root can read this checkout' : false;
}

t.test('the walls hold for a user who is not root', { skip: await whyNot(), ...withBubblewrap }, async (t) => {
  const { code, stdout, stderr } = await asNobody(['test/lab/walls.test.js']);
  t.notOk(code, 'every case passes', { stderr, failed: stdout.match(/not ok .*/g) });
  t.match(stdout, /^ok \d+ - sandbox-runtime, keepsMachine true/m);
});
