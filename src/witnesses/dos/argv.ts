import type { Request } from '../../../schemas/turn.js';

/** The arguments that put a request to the `dos` command line. Throws where it has no such question. */
export function dosArgv(request: Request): string[] {
  const word = (field: keyof Request): string => {
    const value = request[field];
    if (!value) throw new Error(`dos needs the criterion's ${field}.`);
    if (value.startsWith('-')) throw new Error(`The ${field} begins with "-", so dos would take it for an option.`);
    if (value.includes('\0')) throw new Error(`The ${field} holds a NUL character, which no command can be given.`);
    return value;
  };
  switch (request.kind) {
    case 'commit-audit':
      return ['commit-audit', '--json', word('ref')];
    case 'verify':
      return ['verify', '--json', word('plan'), word('phase')];
    case 'test-witness':
      return ['test-witness', '--json', '--baseline', word('baseline'), '--candidate', word('candidate')];
    case 'citation-resolve':
      return ['witness', '--json', 'citation_resolve', word('subject')];
    case 'witness':
      return ['witness', '--json', word('source'), word('subject')];
    default:
      throw new Error(`dos cannot answer the kind ${request.kind}.`);
  }
}
