import type { TestCase } from '../cases.js';
import { globs, namedBy, operandsOf, SCRIPT } from '../file-patterns.js';
import { suiteFailures } from '../reports/failure-totals.js';
import { caseOf, type JunitCase } from '../reports/junit-report.js';
import { asFile } from '../reports/report.js';
import type { Runner } from '../runner.js';

const isUsual = globs([`**/*[._]{test,spec}.${SCRIPT}`]);

export const bun: Runner = {
  name: 'bun',
  program: /^bun$/,
  runsTests: (args) => args[0] === 'test',
  script: {
    reportEnding: 'xml',
    flags: (report) => `--reporter=junit --reporter-outfile=${report}`,
    clashing: /\s--reporter(-outfile)?[= ]\S+/g,
    coverageGate: {
      isSet: async (args, project) =>
        args.includes('--coverage') && (await project.text('bunfig.toml')).includes('coverageThreshold'),
      clashing: /\s--coverage(?=\s|$)/g,
    },
  },
  async testFiles(args, project) {
    return namedBy(operandsOf(args.slice(1), /^(-[rt]|--preload)$/), project, isUsual) ?? isUsual;
  },
  junit: {
    recognises: ({ roots }) => roots[0]?.attributes.name === 'bun test',
    read: ({ roots, cases }) => [...cases.map(readCase), ...suiteFailures(roots)],
  },
};

function readCase(listed: JunitCase): TestCase {
  const one = caseOf(listed);
  if (one.status !== 'failed') return one;
  if (one.name === '(unhandled error)') return asFile({ ...one, name: one.origin || one.name });
  // So it reports a hook that failed.
  return one.name === '(unnamed)' ? { ...one, kind: 'incident' } : one;
}
