import t from 'tap';
import { nameOf } from '#src/project/syntax/code/parts.js';
import { changedFunctions } from '#src/rules/source/changed-functions.js';
import { layoutOf, read } from '../../support/layout.js';
import { changeOf } from './reading.js';

const PAD = 'function pad(x) { return x; }';
const OTHER = 'function trim(x) { return x; }';
const inFile = (path, before, after) => [{ [path]: before }, { [path]: after }];
const js = (before, after) => inFile('src/a.ts', `${OTHER}\n${before}`, `${OTHER}\n${after}`);
const index = (before, after) => [
  { 'src/text.js': `export ${PAD}\nexport ${OTHER}`, 'src/index.js': before },
  { 'src/index.js': after },
];

// Each row has the proof's text, and the functions that the experiment must break.
const ROWS = [
  ['a declaration', js(PAD, `export ${PAD}`), 'pad(trim())', 'pad'],
  ['a list', js(`${PAD} export { trim };`, `${PAD} export { trim, pad };`), 'pad(trim())', 'pad'],
  ['another name', js(PAD, `${PAD} export { pad as fill };`), 'fill()', 'pad'],
  ['the default', js(PAD, `export default ${PAD}`), 'fill()', 'pad'],
  ['a constant', js('const pad = (x) => x;', 'export const pad = (x) => x;'), 'pad()', 'pad'],
  ['an object for tests', js(PAD, `${PAD} export const internals = { pad };`), 'internals.pad()', 'pad'],
  ['CommonJS', js(PAD, `${PAD} exports.fill = pad;`), 'lib.fill()', 'pad'],
  ['a class', js('class A { pad() {} }', 'export class A { pad() {} }'), 'new A().pad()', 'pad'],
  ['a method', js('class A { private pad() {} }', 'class A { pad() {} }'), 'a.pad()', 'pad'],
  ['Rust', inFile('src/lib.rs', 'fn pad() {}', 'pub fn pad() {}'), 'pad()', 'pad'],
  ['Java', inFile('A.java', 'class A { private void pad() {} }', 'class A { void pad() {} }'), 'a.pad()', 'pad'],
  ['a move', [{ 'src/a.js': PAD }, { 'src/a.js': null, 'src/b.js': `export ${PAD}` }], 'pad()', 'pad'],
  ['from another file', index('', "export { pad } from './text.js';"), 'pad(trim())', 'pad'],
  ['from another file, renamed', index('', "export { pad as fill } from './text.js';"), 'fill()', 'pad'],
  ['all of another file', index('', "export * from './text.js';"), 'pad()', 'pad'],
  ['by require', index('', "exports.pad = require('./text.js').pad;"), 'lib.pad()', 'pad'],
  [
    'by a Python package',
    [{ 'p/text.py': 'def pad(x):\n    return x\n' }, { 'p/__init__.py': 'from .text import pad\n' }],
    'p.pad()',
    'pad',
  ],
  ['an export that the proof does not name', js(PAD, `export ${PAD}`), 'trim()', ''],
  ['an export that was there', js(`export ${PAD}`, `export ${PAD} export const N = 1;`), 'pad(N)', ''],
  [
    'an import that the file uses',
    index('const f = () => pad();', "import { pad } from './text.js'; const f = () => pad();"),
    'pad()',
    '',
  ],
];

for (const [name, [base, work], proof, broken] of ROWS) {
  const change = await changeOf(base, work);
  const { added, altered } = await changedFunctions(change, proof, layoutOf({ ...base, ...work }), read);
  t.same([added.map(nameOf).join(), altered.length], [broken, 0], name);
}

// Each row has a value that is newly exported as `fill`, and the old functions that it is made of.
const MAKERS = `${PAD} function make() { return function made() {}; } class A { constructor() {} run() {} }`;
for (const [value, broken] of [
  ['pad', 'pad'],
  ['make(pad)', 'made,pad'],
  ['new A()', 'run'],
  ['{ pad }', 'pad'],
  ['() => pad()', 'fill'],
]) {
  for (const exported of ['export const fill', 'exports.fill']) {
    const [base, work] = js(MAKERS, `${MAKERS} ${exported} = ${value};`);
    const { added, altered } = await changedFunctions(await changeOf(base, work), 'fill()', layoutOf(work), read);
    t.equal([...added, ...altered].map(nameOf).sort().join(), broken, `${exported} = ${value}`);
  }
}
