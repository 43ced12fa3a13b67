import t from 'tap';
import { executorFor } from '../support/claims.js';
import { TestRepo } from '../support/repo.js';
import { inSession, withProgram } from './support.js';

const repo = new TestRepo({
  'pool.py': `import os, time
shared = b'x' * (60 << 20)
for _ in range(6):
    if os.fork() == 0:
        time.sleep(1.5)
        os._exit(0)
os.wait()
`,
  'memfd.py': `import mmap, os, sys, time
megabytes, seconds = map(float, sys.argv[1:3])
memfd = os.memfd_create('held')
for _ in range(int(megabytes)):
    os.write(memfd, b'x' * (1 << 20))
if 'mapped' in sys.argv:
    mapping = mmap.mmap(memfd, 0)
    mapping.find(b'y')
time.sleep(seconds)
`,
});

for (const sandbox of ['bubblewrap', 'none']) {
  t.test(`${sandbox}: each page of memory counts once`, withProgram('python3'), async (t) => {
    const executor = await executorFor(t, { sandbox, runs: { memory_megabytes: 150 } });
    await inSession(t, executor, repo, { timeout_seconds: 120 }, async ({ run }) => {
      t.match(await run('python3 pool.py'), { exitCode: 0 }, 'what forked processes share');
      t.match(await run('python3 memfd.py 100 1.5 mapped'), { exitCode: 0 }, 'a memfd that is also mapped');
      t.match(await run('python3 memfd.py 200 600'), { stopped: /memory limit of 150 MiB/ }, 'one that is not');
    });
  });
}
