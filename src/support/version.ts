import { createRequire } from 'node:module';

export const VERSION: string = createRequire(import.meta.url)('loopgate/package.json').version;
