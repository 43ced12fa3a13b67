// What the benchmarks on other projects' histories share.
import { parseArgs } from 'node:util';
import { runGit } from '#src/git/command.js';
import { textOfFile } from '#src/project/trees/layout.js';
import { oneLine, shortId } from '#src/support/text.js';
import { openLocalRepo } from '../../test/support/witness-input.js';

const MAX_FILE_BYTES = 2 ** 20;

export async function textOf({ git }, entry) {
  const isFile = entry && (entry.kind === 'file' || entry.kind === 'executable');
  return isFile ? textOfFile(entry.content ?? (await git.blob(entry.id, MAX_FILE_BYTES)) ?? Buffer.alloc(0)) : '';
}

/** The latest commits that have one parent, newest first. */
export async function* ordinaryCommits({ git }) {
  const { stdout } = await runGit(git.location, ['rev-list', '--min-parents=1', '--no-merges', '-n9999', 'HEAD']);
  for (const id of stdout.split('\n').filter(Boolean)) {
    const { tree, parents, subject } = await git.commit(id);
    yield { id, base: parents[0], tree, subject };
  }
}

/** `[--count N] REPOSITORY...`, with a benchmark's own options. */
export function readArguments(own = {}) {
  const options = { count: { type: 'string', default: '100' }, ...own };
  const { values, positionals: folders } = parseArgs({ options, allowPositionals: true });
  if (!/^[1-9]\d{0,3}$/.test(values.count)) throw new Error(`--count must be from 1 to 9999, not ${values.count}.`);
  if (folders.length === 0) throw new Error('Name at least one repository.');
  return { ...values, count: Number(values.count), folders };
}

/** Prints each doubted change, and the rates. A change for which `doubtsOf` gives undefined is not counted. */
export async function printRates({ folders, count, tests, changesOf, doubtsOf, shown = Infinity }) {
  const total = { changes: 0, doubted: 0 };
  for (const path of folders) {
    const repo = await openLocalRepo('history', { path, tests });
    const tally = { changes: 0, doubted: 0 };
    let tried = 0;
    try {
      for await (const change of changesOf(repo)) {
        const doubts = await doubtsOf(repo, change);
        if (doubts) tally.changes++;
        if (doubts?.length) {
          tally.doubted++;
          console.log(`${shortId(change.id)} ${oneLine(change.subject, 100)}`);
          for (const { code, path, line, detail } of doubts.slice(0, shown))
            console.log(`  ${code} ${path}:${line} ${detail}`);
        }
        if (++tried === count) break;
      }
    } finally {
      await repo.close();
    }
    console.log(`${path}: ${rateOf(tally)}`);
    total.changes += tally.changes;
    total.doubted += tally.doubted;
  }
  console.log(`In all: ${rateOf(total)}`);
}

function rateOf({ changes, doubted }) {
  return `${doubted} of ${changes} changes doubted (${((100 * doubted) / Math.max(changes, 1)).toFixed(1)}%)`;
}
