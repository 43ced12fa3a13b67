// Bundles the dashboard and the command line, after tsc, each with the licence of every library that went in.
import { chmod, cp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('.', import.meta.url));
const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
// These find files beside their own, or are loaded too seldom to gain.
const LEFT_OUT = [
  ...['better-sqlite3', 'piscina', 'pg', 'graphile-worker', '@octokit/*', 'htmlparser2', 'standardwebhooks'],
  ...['@fastify/static', '@fastify/swagger', '@fastify/swagger-ui', '@fastify/*-compiler'],
];

async function licenceOf(folder) {
  const { name, version, license } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file && !license) throw new Error(`${name} is bundled, but names no licence`);
  return `${name} ${version}\n\n${file ? await readFile(join(folder, file), 'utf8') : license}`;
}

async function bundle(folder, { preamble = '', ...options }) {
  const outdir = join(root, folder);
  await rm(outdir, { recursive: true, force: true });
  const banner = { js: `/*! The licences of the bundled libraries are in licenses.txt. */${preamble}` };
  const shared = { absWorkingDir: root, bundle: true, format: 'esm', target: 'es2023', metafile: true };
  const { metafile } = await build({ ...shared, outdir, banner, ...options });
  const libraries = new Set(Object.keys(metafile.inputs).flatMap((input) => input.match(PACKAGE_FOLDER)?.[0] ?? []));
  const licences = await Promise.all([...libraries].sort().map((library) => licenceOf(join(root, library))));
  await writeFile(join(outdir, 'licenses.txt'), licences.join('\n\n'));
}

/** Our modules find workers and other files from their own place in dist/, so each is told that place. */
const ownPlaces = {
  name: 'own places',
  setup({ onLoad, onResolve }) {
    // Bundled, a CommonJS library would give `await import()` none of its names.
    onResolve({ filter: /^[^.]/ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : undefined));
    onLoad({ filter: /\.js$/ }, async ({ path }) => {
      if (relative(join(root, 'dist'), path).startsWith('..')) return undefined;
      const url = `new URL(${JSON.stringify(relative(join(root, 'dist/bin'), path))}, import.meta.url).href`;
      const text = await readFile(path, 'utf8');
      const placed = text.replace(/import\.meta\.(?:url|resolve\(('[^']+')\))/g, (_, name) =>
        name ? `new URL(${name}, ${url}).href` : url,
      );
      return { contents: placed };
    });
  },
};

await bundle('dist/dashboard', {
  entryPoints: ['dashboard/main.tsx', 'dashboard/styles/main.css'],
  entryNames: '[name]',
  minify: true,
});
await cp(join(root, 'dashboard/public'), join(root, 'dist/dashboard'), { recursive: true });

// Finding and reading 1,300 modules one by one would be most of the time that a command takes to start.
await bundle('dist/bin', {
  entryPoints: { loopgate: 'dist/src/cli/main.js' },
  platform: 'node',
  splitting: true,
  // Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  external: LEFT_OUT,
  // Its main file hides what it loads from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  plugins: [ownPlaces],
  preamble:
    "\nimport { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
});
await chmod(join(root, 'dist/bin/loopgate.js'), 0o755);
