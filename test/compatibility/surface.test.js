import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { startService } from '../support/service.js';
import { FIXTURES } from './story.js';
import { breaches, sidesOf, surface } from './surface.js';

const now = surface();
const [sent, read] = sidesOf((await (await startService(t)).get('/openapi.json')).body);

for (const folder of readdirSync(FIXTURES).filter((name) => name.startsWith('format-'))) {
  t.test(`a program written against the surface in ${folder} still works`, async (t) => {
    const [old, document] = ['surface.json', 'openapi.json'].map((name) =>
      JSON.parse(readFileSync(join(FIXTURES, folder, name))),
    );
    const [oldSent, oldRead] = sidesOf(document);
    for (const names of ['exports', 'flags'])
      t.same(
        old[names].filter((name) => !now[names].includes(name)),
        [],
        names,
      );
    t.same(breaches(old.config, now.config, true), [], 'configuration');
    t.same([...breaches(oldSent, sent, true), ...breaches(oldRead, read, false)], [], 'routes');
  });
}

t.test('the comparison does see a break', async (t) => {
  const turnOf = (side) => side.properties['post /adjudicate'].properties.body.properties['application/json'];
  const [narrowSent, narrowRead] = structuredClone([sent, read]);
  turnOf(narrowSent).required.push('lane');
  turnOf(narrowSent).properties.head_ref.maxLength = 10;
  delete narrowSent.properties['get /goals'];
  narrowRead.properties['post /adjudicate'].properties[200].properties['application/json'].required.pop();
  t.match(breaches(sent, narrowSent, true).sort(), [
    /get \/goals is gone/,
    /head_ref has a tighter/,
    /lane is newly required/,
  ]);
  t.match(breaches(read, narrowRead, false), [/may now be absent/]);
  t.ok(now.flags.includes('goal amend --max-turns VALUE'));
});
