import { readFileSync } from 'node:fs';
import semver from 'semver';
import t from 'tap';

const { '': own, ...packages } = JSON.parse(readFileSync('package-lock.json')).packages;
const oldest = semver.minVersion(own.engines.node);
const tooNew = Object.entries(packages)
  .filter(([, { dev, engines }]) => !dev && engines?.node && !semver.satisfies(oldest, engines.node))
  .map(([path]) => path);

t.same(
  tooNew,
  [],
  `every production package runs on Node ${oldest}; package.json's overrides hold back those that would not`,
);
