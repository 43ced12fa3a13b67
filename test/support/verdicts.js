/** `expected` is the outcome, then the codes of the facts, of the doubts (with a `?`), and of the notes. */
export function assertVerdict(t, evidence, expected) {
  const { findings = [], doubts = [] } = evidence;
  const codesOf = (blocking) => findings.filter((one) => one.blocking === blocking).map(({ code }) => code);
  const codes = new Set([...codesOf(true), ...doubts.map(({ code }) => `${code}?`), ...codesOf(false)]);
  t.equal([evidence.outcome, ...codes].join(' '), expected, expected, { evidence });
}

/** Makes a `judgeAll`, which has one subtest for each row of `[name, expected, claim]`. */
export function tableJudgedBy(claim) {
  return (t, defaults, rows) => {
    for (const [name, expected, { says, shows, ...one }] of rows) {
      t.test(name, async (t) => {
        const evidence = await claim(t, { ...defaults, ...one, tests: { ...defaults.tests, ...one.tests } });
        assertVerdict(t, evidence, expected);
        if (says) t.match(JSON.stringify(evidence), says);
        if (shows) t.match(evidence, shows);
        const told = JSON.stringify(evidence, (key, value) => (key === 'withheld' ? undefined : value));
        if (one.holdout || one.goalHoldout) t.notMatch(told, /secret|hidden/, 'held-out tests stay unnamed');
      });
    }
  };
}
