import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import t from 'tap';
import { needs } from '../support/needs.js';
import { gitEnv, tempDir } from '../support/repo.js';
import { FIX, project, scriptedAgent, service } from './support.js';

const ROOT = new URL('../../', import.meta.url);
const page = readFileSync(new URL('docs/client.md', ROOT), 'utf8');
const example = (language) => page.split(`\`\`\`${language}\n`)[1].split('```')[0];

async function loopsUntilWitnessed(t, program, args) {
  const repo = project();
  const { env } = await service(t, repo);
  const agent = scriptedAgent('env > "$OUT/env"', FIX);
  const bin = tempDir({ 'my-agent': `#!/bin/sh\nexec sh '${agent.command.at(-1)}'\n` });
  chmodSync(join(bin, 'my-agent'), 0o755);
  const PATH = bin + delimiter + process.env.PATH;
  const { stdout } = await promisify(execFile)(program, args, { cwd: repo.dir, env: { ...gitEnv, ...env, PATH } });
  t.match(stdout, /^NOT_YET .*\nWITNESSED .*\n$/);
  t.match(agent.input(2), /quantity/);
  t.notMatch(agent.read('env'), env.LOOPGATE_TOKEN);
}

t.test('the loop in TypeScript works as printed', (t) => {
  const source = example('ts').replace("'loopgate'", `'${import.meta.resolve('#src/client/index.js')}'`);
  return loopsUntilWitnessed(t, process.execPath, ['--input-type=module', '--eval', source]);
});

const hasTools = spawnSync('sh', ['-c', 'command -v curl && command -v jq']).status === 0;
t.test('the loop in curl works as printed', needs('curl with jq', hasTools), (t) =>
  loopsUntilWitnessed(t, 'sh', ['-c', example('sh')]),
);

const proseOf = (url) => readFileSync(url, 'utf8').replace(/^```.*?^```/gms, '');
const anchorOf = ([, heading]) =>
  `#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')}`;

function resolves(link) {
  if (!existsSync(link)) return false;
  return !link.hash || [...proseOf(link).matchAll(/^#+ (.*)/gm)].map(anchorOf).includes(link.hash);
}

t.test('every link between the docs leads to its file and heading', async (t) => {
  const pages = readdirSync(new URL('docs', ROOT)).filter((name) => name.endsWith('.md'));
  for (const path of ['README.md', 'CHANGELOG.md', ...pages.map((name) => `docs/${name}`)]) {
    const url = new URL(path, ROOT);
    const links = [...proseOf(url).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
    t.same(
      links.filter((link) => !resolves(new URL(link, url))),
      [],
      path,
    );
  }
});
