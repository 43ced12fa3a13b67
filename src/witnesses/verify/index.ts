import type { Commit } from '../../git/objects.js';
import { oneLine } from '../../support/text.js';
import type { Backend, Evidence } from '../backend.js';
import { notShipped, type Rejected, shipped } from './evidence.js';
import { History } from './history.js';
import { readRevert } from './reverts.js';
import { StampReader } from './stamps.js';
import { Standing } from './standing.js';
import { TrunkWork } from './work.js';

const MAX_NAME_LENGTH = 200;

/** Witnesses that a phase of a plan is shipped: a commit on the trunk stamps it, and that commit's work stands. */
export const verify: Backend = {
  async look({ plan = '', phase = '' }, { repo, commit: head, base, askedAt, signal }) {
    if ([plan, phase].some((name) => !name || name.length > MAX_NAME_LENGTH)) {
      return refused(`criterion.plan and criterion.phase must each have 1 to ${MAX_NAME_LENGTH} characters.`);
    }
    const wanted = { plan, phase };
    const reader = new StampReader(wanted);
    const trunk = await repo.trunk(askedAt);
    const history = new History(repo.git, trunk.commit, phase, signal);
    const work = new TrunkWork(repo, (await repo.git.commit(trunk.commit)).tree, signal);
    const candidates = await history.candidates();
    const standing = new Standing(candidates, reader, history, work);

    const rejected: Rejected[] = [];
    for (const stamp of standing.stamps) {
      const flaw = await standing.flawOf(stamp);
      if (!flaw) return shipped(wanted, trunk.name, stamp, !!base && (await history.precedes(stamp.id, base)));
      rejected.push({ commit: stamp, flaw });
    }
    if (await history.isCutOff()) {
      return refused(
        `The clone is shallow, so ${oneLine(phase)} may be stamped in the history that it lacks. Run git fetch --unshallow.`,
      );
    }

    const unmerged = await history.candidatesOnlyOn(head);
    const waiting = unmerged.flatMap((commit): Rejected[] => {
      const stamp = reader.read(commit.message);
      if (!stamp) return [];
      const mark = stamp.unfinished;
      return [{ commit, flaw: mark ? { code: 'STAMP_UNFINISHED', mark } : { code: 'STAMP_NOT_ON_TRUNK' } }];
    });
    const flawed = [...waiting, ...rejected];
    if (flawed.length > 0) return notShipped(wanted, trunk.name, flawed);
    return notShipped(wanted, trunk.name, nearMisses([...unmerged, ...candidates], reader));
  },
};

/** The latest commits that name the phase and do not stamp it, since their author may believe that they do. */
function nearMisses(commits: Commit[], reader: StampReader): Rejected[] {
  const near = commits.filter((commit) => reader.mentions(commit.message) && !readRevert(commit));
  return near.slice(0, 3).map((commit) => ({ commit, flaw: { code: 'STAMP_MALFORMED' } }));
}

function refused(detail: string): Evidence {
  return { outcome: 'refused', reason: 'SCHEMA_UNREADABLE', detail };
}
