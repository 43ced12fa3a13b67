import { type Static, Type } from '@sinclair/typebox';
import { LRUCache } from 'lru-cache';
import { Strict } from '../../../schemas/common.js';
import { RejectedError } from '../../outbound/faults.js';
import { GithubAccess, GithubClient } from '../../outbound/github.js';
import { shortId } from '../../support/text.js';
import type { Backend } from '../backend.js';
import { gateTimeout } from '../timeout.js';
import { fetchChecks } from './fetch.js';
import { judgeChecks, RUNG, requiredNames } from './judge.js';

export const GithubChecksConfig = Strict({ type: Type.Literal('github-checks'), ...GithubAccess.properties });
export type GithubChecksConfig = Static<typeof GithubChecksConfig>;

// CI takes a moment to notice a push. After this long, a check that is not there is not coming.
const START_UP_MS = 120_000;
// A look makes two calls or more, and each has its own timeout.
const SLOW_CALLS = 4;

export function createGithubChecksBackend(config: GithubChecksConfig): Backend {
  const github = new GithubClient(config);
  const firstSeen = new LRUCache<string, number>({ max: 10_000, memoMethod: () => Date.now() });
  return {
    timeoutMs: gateTimeout(github.timeoutMs * SLOW_CALLS),
    async look({ subject }, { commit, signal }) {
      try {
        const checks = await fetchChecks(github, commit, signal);
        return judgeChecks(checks, requiredNames(subject, checks), Date.now() - firstSeen.memo(commit) < START_UP_MS);
      } catch (error) {
        // GitHub's answer for a commit that it does not have.
        if (!(error instanceof RejectedError && error.status === 422)) throw error;
        return {
          outcome: 'not_yet',
          reason: 'NOT_PUSHED',
          rung: RUNG,
          detail: `${config.repository} on GitHub has no commit ${shortId(commit)}.`,
          remedy: 'Push the commit, so that CI can run on it.',
        };
      }
    },
  };
}
