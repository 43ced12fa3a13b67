import { type Dangling, newlyDangling } from '../../project/references/index.js';
import type { Doubt } from '../../reviews/doubt.js';
import { digest } from '../../support/digest.js';
import { oneLine, quote } from '../../support/text.js';
import type { Claim, Findings } from '../rule.js';

/** It only reads, so it asks for no lab. */
export async function danglingReferences({ base, head, read }: Claim): Promise<Findings | undefined> {
  if (!base) return undefined;
  const { dangling, isWhole } = await newlyDangling(base, head, read);
  // A file may use one lost thing many times, and its first use speaks for the rest.
  const doubts = dangling.sort((a, b) => b.reference.line - a.reference.line).map(doubtOf);
  const distinct = new Map(doubts.map((doubt) => [`${doubt.path}\0${doubt.content}`, doubt]));
  return {
    doubted: {
      detail: 'The tests pass, but the work leaves a reference that leads nowhere.',
      doubts: [...distinct.keys()].sort().map((key) => distinct.get(key) as Doubt),
      remedy: 'Make each import and each used export resolve, commit, and claim again.',
    },
    seen: isWhole ? undefined : 'The change is too large for all of its imports to be checked.',
  };
}

function doubtOf({ path, reference, missing: { what, name, file = '' } }: Dangling): Doubt {
  const details = {
    file: `It imports ${quote(name)}, which is not in the commit. Commit that file, or change the import.`,
    package: `It imports ${quote(name)}, which is not in the commit, the standard library or the manifest. Declare the package, or change the import.`,
    export: `It uses ${quote(name)}, which ${quote(file)} does not export. Export it there, or change this use.`,
  };
  return {
    code: 'DANGLING_REFERENCE',
    subject: oneLine(name),
    path,
    line: reference.line,
    detail: details[what],
    content: digest([what, name, file]),
    ...(file && file !== path && { alsoPaths: [file] }),
  };
}
