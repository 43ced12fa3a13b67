// A program that prints sandbox-runtime's command line. The library forbids some names beneath its process's folder
// and reads its environment, so it runs apart, in an empty folder. Its manager, a singleton, is not used.
import { text } from 'node:stream/consumers';

const params = JSON.parse(await text(process.stdin));
if (process.argv[2] === 'darwin') {
  const library = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');
  process.stdout.write(library.wrapCommandWithSandboxMacOS(params));
} else {
  const library = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js');
  process.stdout.write(await library.wrapCommandWithSandboxLinux(params));
}
