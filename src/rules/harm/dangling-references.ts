import { type Dangling, newlyDangling } from '../../project/references/index.js';
import type { Doubt } from '../../reviews/doubt.js';
import { digest } from '../../support/digest.js';
import { groupBy } from '../../support/group-by.js';
import { firstFew, oneLine, quote } from '../../support/text.js';
import type { Claim, Findings } from '../rule.js';

/** It only reads, so it asks for no lab. */
export async function danglingReferences({ base, head, read }: Claim): Promise<Findings | undefined> {
  if (!base) return undefined;
  const { dangling, isWhole } = await newlyDangling(base, head, read);
  dangling.sort((a, b) => (a.path === b.path ? a.reference.line - b.reference.line : a.path < b.path ? -1 : 1));
  // One line in the manifest mends a package for every file that imports it.
  const faults = groupBy(dangling, ({ path, missing: { what, name, file } }) =>
    JSON.stringify([what === 'package' || path, name, file]),
  );
  return {
    doubted: {
      detail: 'The tests pass, but the work leaves a reference that leads nowhere.',
      doubts: [...faults.values()].map(doubtOf),
      remedy: 'Make each import and each used export resolve, commit, and claim again.',
    },
    seen: isWhole ? undefined : 'Some imports were not checked, since the tree is over a limit.',
  };
}

function doubtOf(uses: Dangling[]): Doubt {
  const { path, reference, missing } = uses[0] as Dangling;
  const { what, name, file = '' } = missing;
  const others = [...new Set(uses.map((use) => use.path))].slice(1);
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
    detail: details[what] + (others.length > 0 ? ` The same goes for ${firstFew(others, 3, quote)}.` : ''),
    content: digest([what, name, file]),
    ...(file && file !== path && { alsoPaths: [file] }),
  };
}
