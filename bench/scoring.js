import { setTimeout as sleep } from 'node:timers/promises';
import { defaultBenchCorpus } from '#src/bench/corpus.js';
import { inTurn, ms, serve, timed } from './support/harness.js';

function corpusOf(size) {
  const models = defaultBenchCorpus();
  return Array.from({ length: size }, (_, n) => JSON.stringify({ ...models[n % models.length], id: `e${n}` })).join(
    '\n',
  );
}

export async function measure() {
  const service = await serve();
  const [small, large] = [corpusOf(25_000), corpusOf(100_000)];
  const score = (corpus) => () => timed(() => service.call('/bench', corpus));
  const [few, many] = await inTurn(3, score(small), score(large));

  let total;
  const scoring = score(large)().then((time) => (total = time));
  const probes = [];
  while (total === undefined) {
    probes.push(await timed(() => service.call('/healthz')));
    await sleep(10);
  }
  await scoring;
  await service.stop();
  const slowest = Math.max(...probes);
  return [
    {
      name: 'time an episode when scoring 100,000, against 25,000',
      ratio: many / 4 / few,
      target: 'at most about 1',
      detail: `${ms(many)} against ${ms(few)} in all`,
    },
    {
      name: 'the slowest probe while 100,000 episodes are scored, against the scoring',
      ratio: slowest / total,
      target: 'far below 1',
      detail: `${ms(slowest)} of ${probes.length} probes, against ${ms(total)}`,
    },
  ];
}
