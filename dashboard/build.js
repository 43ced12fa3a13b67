// Bundles the dashboard into dist/dashboard/, with the licence of every library that went in.
import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));
const outdir = join(here, '../dist/dashboard');

async function licenceOf(folder) {
  const { name, version } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled, but has no licence file`);
  return `${name} ${version}\n\n${await readFile(join(folder, file), 'utf8')}`;
}

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: ['main.tsx', 'styles/main.css'],
  entryNames: '[name]',
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  metafile: true,
  banner: { js: '/*! The licences of the bundled libraries are in licenses.txt. */' },
});

const packageFolder = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const libraries = new Set(Object.keys(metafile.inputs).flatMap((input) => input.match(packageFolder)?.[0] ?? []));
const licences = await Promise.all([...libraries].sort().map((folder) => licenceOf(resolve(here, folder))));
await writeFile(join(outdir, 'licenses.txt'), licences.join('\n\n'));
await cp(join(here, 'public'), outdir, { recursive: true });
