import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import { byRecipe, PROJECTS } from '../../support/runners.js';
import { replacing } from './library.js';

const OUTSIDE = 'not_yet OUTSIDE_KIND?';
const COMPILED = { go: ['Slug(', 'Shorten('], cargo: ['slug(', 'shorten('], maven: ['slug(', 'shorten('] };
for (const [name, rename] of Object.entries(COMPILED)) {
  const project = PROJECTS[name];
  t.test(name, { ...withBubblewrap, ...project.needs }, async (t) => {
    const LOWERS = ['lowers', 'Hi', 'hi'];
    const base = { ...project.files, ...project.source(project.fixed), ...project.testFile('a', LOWERS) };
    const more = project.testFile('a', LOWERS, ['joins', 'a b', 'a-b']);
    judgeAll(t, { base, tests: await byRecipe(base, project.tests) }, [
      ['a rename', 'witnessed', { kind: 'refactor', work: replacing(base, rename) }],
      // Maven is slow, and takes the same path as the others.
      ...(name === 'maven' ? [] : [['a new test', 'witnessed', { kind: 'tests-added', work: more }]]),
    ]);
  });
}

t.test('tests inside Rust source', { ...withBubblewrap, ...PROJECTS.cargo.needs }, async (t) => {
  const lib = (body, check) => ({
    'src/lib.rs': `pub fn fine(days: u32) -> u32 {\n    ${body}\n}\n${check ? `\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn fines() {\n        ${check}\n    }\n}\n` : ''}`,
  });
  const CHECK = 'assert_eq!(super::fine(3), 6);';
  const base = { ...PROJECTS.cargo.files, ...lib('days * 2') };
  const tested = { ...base, ...lib('days * 2', CHECK) };
  judgeAll(t, { base, tests: await byRecipe(base, PROJECTS.cargo.tests), kind: 'tests-added' }, [
    ['are no source', 'witnessed', { work: tested }],
    ['unlike the code around them', OUTSIDE, { work: lib('days + days', CHECK) }],
    [
      'follow a rename',
      'witnessed',
      { kind: 'refactor', base: tested, work: replacing(tested, ['fine(', 'penalty(']) },
    ],
  ]);
});
