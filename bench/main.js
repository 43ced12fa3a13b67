// Prints each measurement as a ratio from this one run. Usage: npm run bench [-- NAME…]
import { spawnSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';

const BENCHES = ['audit', 'cycles', 'large-store', 'full-queue', 'memory', 'scoring', 'test-runs', 'verify'];
const names = process.argv.slice(2);
const unknown = names.find((name) => !BENCHES.includes(name));

if (unknown) {
  console.error(`There is no benchmark named ${unknown}. They are: ${BENCHES.join(', ')}.`);
  process.exitCode = 2;
} else if (names.length === 1) {
  const { measure } = await import(`./${names[0]}.js`);
  for (const { name, ratio, target, detail } of await measure()) {
    console.log(`${ratio.toFixed(2).padStart(6)}  ${name}\n        target: ${target}; ${detail}`);
  }
} else {
  console.log(`Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}\n`);
  // A process each, since what one leaves on the heap would slow the next one's spawns.
  for (const name of names.length > 0 ? names : BENCHES) {
    if (spawnSync(process.execPath, [process.argv[1], name], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
}
