import { type Static, Type } from '@sinclair/typebox';
import { CommitId, Id, Strict } from './common.js';
import { Criterion } from './turn.js';

export const BUNDLE_TYPE = 'application/x-git-bundle';

export const RepoSummary = Strict({
  id: Id,
  criteria: Type.Optional(
    Type.Array(Type.Union([Type.String(), Criterion]), {
      description: 'For a command that names none, as configured.',
    }),
  ),
});
export type RepoSummary = Static<typeof RepoSummary>;

export const CommitQuery = Strict({
  ids: Type.String({
    pattern: '^[0-9a-f]{40,64}(,[0-9a-f]{40,64}){0,99}$',
    'x-expected': 'up to 100 full commit ids with commas between them',
  }),
});

export const BundleReceipt = Strict({ commits: Type.Array(CommitId, { description: "The bundle's heads." }) });
export type BundleReceipt = Static<typeof BundleReceipt>;
