// What an examiner and a reviewer do for the red project, in each program's own tools.

const WRITERS = {
  claude: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
  codex: (path, content) => ({ shell: `cat > ${path} <<'END'\n${content}\nEND` }),
  gemini: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
  opencode: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
};

export const TASK = 'Multiply by quantity, which is one by default.';
export const REQUIREMENT = 'The total is the price times the quantity.';
export const OBJECTION = 'With no quantity, it prints no total.';
/** Words that only the examiner's test holds, and only the reviewer's. */
export const [HIDDEN, REVIEWERS_OWN] = ['total.sh 7 6', 'total.sh 987'];

const RUN_TESTS = { shell: 'sh run-tests.sh' };
const READ_REPORT = { shell: 'cat report.xml' };

/** The steps of each part. The agent's first fix passes every test but the reviewer's. */
export function partsFor(program) {
  const write = WRITERS[program];
  const answer = (objections) => write('loopgate-review.json', JSON.stringify({ objections }));
  return {
    examines: [
      write('loopgate-terms.json', JSON.stringify({ kind: 'behaviour', requirements: [REQUIREMENT] })),
      write('test/acceptance-price.sh', `[ "$(sh ${HIDDEN})" = 42 ]\n`),
      RUN_TESTS,
      READ_REPORT,
      { text: 'Examined.' },
    ],
    objects: [
      write('test/review1-default.sh', `[ "$(sh ${REVIEWERS_OWN})" = 987 ]\n`),
      answer([{ why: OBJECTION, test: 'test/review1-default.sh' }]),
      { text: 'Objected.' },
    ],
    mends: [
      { shell: `echo 'echo $(($1 * \${2:-1}))' > total.sh; git commit -qam 'fix: take one by default'` },
      { text: 'Mended.' },
    ],
    agrees: [answer([]), { text: 'Agreed.' }],
  };
}

/** The requests of a run, by the role that made them. */
export function byRole(requests) {
  const roleOf = (request) => /You are the (examiner|reviewer)\. /.exec(request)?.[1] ?? 'agent';
  const of = (role) => requests.filter((request) => roleOf(request) === role);
  return { examiner: of('examiner'), agent: of('agent'), reviewer: of('reviewer') };
}
