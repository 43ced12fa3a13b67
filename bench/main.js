// Prints each measurement as a ratio from this one run. Usage: npm run bench [-- NAME…]
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';

const BENCHES = [
  'test-runs',
  'parallel',
  'audit',
  'cycles',
  'large-store',
  'agent-list',
  'full-queue',
  'waiting-callers',
  'memory',
  'scoring',
  'verify',
];
const names = process.argv.slice(2);
const unknown = names.find((name) => !BENCHES.includes(name));

/** On Linux, the ticks that this machine has worked, and those for which a hypervisor kept it waiting. */
function ticks() {
  if (!existsSync('/proc/stat')) return [0, 0];
  const [, user, nice, system, , , , , stolen] = readFileSync('/proc/stat', 'utf8').split(/\s+/, 9).map(Number);
  return [user + nice + system, stolen];
}

if (unknown) {
  console.error(`There is no benchmark named ${unknown}. They are: ${BENCHES.join(', ')}.`);
  process.exitCode = 2;
} else if (names.length === 1) {
  const { measure } = await import(`./${names[0]}.js`);
  const before = ticks();
  for (const { name, ratio, target, detail } of await measure()) {
    console.log(`${ratio.toFixed(2).padStart(6)}  ${name}\n        target: ${target}; ${detail}`);
  }
  const [worked, stolen] = ticks().map((count, index) => count - before[index]);
  if (stolen > 0)
    console.log(`        the host took ${Math.round((100 * stolen) / (worked + stolen))}% of the processor time`);
} else {
  console.log(`Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}\n`);
  // A process each, since what one leaves on the heap would slow the next one's spawns.
  for (const name of names.length > 0 ? names : BENCHES) {
    if (spawnSync(process.execPath, [process.argv[1], name], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
}
