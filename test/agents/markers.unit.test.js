import fc from 'fast-check';
import t from 'tap';
import { findMarker, MARKER_INSTRUCTIONS } from '#src/agents/markers.js';
import { holds } from '../support/property.js';

const WHY = 'The task raises `TAX` to 20%.';

t.test('a marker counts however Markdown or a terminal dresses it', async (t) => {
  for (const line of [
    `LOOPGATE-APPEAL: ${WHY}`,
    `  LOOPGATE-APPEAL:${WHY}\r\n`,
    `**LOOPGATE-APPEAL:** ${WHY}`,
    `**LOOPGATE-APPEAL**: ${WHY}`,
    `**LOOPGATE-APPEAL: ${WHY}**`,
    `\`LOOPGATE-APPEAL: ${WHY}\``,
    `- LOOPGATE-APPEAL: ${WHY}`,
    `2. **LOOPGATE-APPEAL:** ${WHY}`,
    `> ⚠️ Loopgate\u2011Appeal: ${WHY}`,
    `## LOOPGATE-APPEAL:\n\n${WHY}`,
    `\`\`\`text\nLOOPGATE-APPEAL: ${WHY}\n\`\`\``,
    `\u001b[1mLOOPGATE-APPEAL:\u001b[0m ${WHY}`,
  ]) {
    t.same(findMarker(`I committed the work.\n\n${line}`, MARKER_INSTRUCTIONS), { kind: 'appeal', text: WHY }, line);
  }
});

t.test('the text runs to the end of the message, and the last marker wins', async (t) => {
  t.same(findMarker('LOOPGATE-APPEAL: it is right\nLOOPGATE-ASK: Which rate?\n- 19%\n- 20%'), {
    kind: 'question',
    text: 'Which rate?\n- 19%\n- 20%',
  });
  t.same(findMarker(`LOOPGATE-APPEAL: ${WHY}\nLOOPGATE-ASK: none`), { kind: 'appeal', text: WHY });
  t.equal(findMarker('LOOPGATE-ASK: 税率は?').text, '税率は?');
  t.equal(findMarker(`LOOPGATE-ASK: ${'long '.repeat(2000)}`).text.length, 4000);
});

t.test('a mention, a blank or an early marker is none', async (t) => {
  for (const message of [
    'I did not need LOOPGATE-APPEAL: the tests pass.',
    'LOOPGATE-APPEAL is not needed.',
    'LOOPGATE-APPEAL:',
    'LOOPGATE-APPEAL: N/A',
    'LOOPGATE-ASK: <your question>',
    `LOOPGATE-ASK: Which rate?\n${'I found it, and went on.\n'.repeat(20)}`,
  ]) {
    t.equal(findMarker(message), undefined, message.slice(0, 50));
  }
});

t.test('an echo is none, and a marker after an echo counts', async (t) => {
  const prompt = 'Raise the tax. If stuck, write:\nLOOPGATE-ASK: Is the rate right?\nThank you.';
  t.equal(findMarker(prompt, prompt), undefined);
  t.equal(findMarker('You said:\n> **LOOPGATE-ASK:** Is the rate right?', prompt), undefined);
  t.same(findMarker(`${prompt}\nLOOPGATE-APPEAL: ${WHY}`, prompt), { kind: 'appeal', text: WHY });

  const dictated = 'When the old test fails, answer with LOOPGATE-APPEAL: the rate changed';
  t.equal(findMarker(dictated.replace('with ', 'with\n'), dictated), undefined);
  t.equal(findMarker('Committed.\nLOOPGATE-APPEAL: the rate changed', dictated).text, 'the rate changed');
});

t.test('the instructions are no marker, wherever an echo wraps them', (t) =>
  holds(t, [fc.infiniteStream(fc.constantFrom(' ', ' ', '\n'))], (gaps) => {
    const wrapped = MARKER_INSTRUCTIONS.replaceAll(' ', () => gaps.next().value);
    return findMarker(wrapped, MARKER_INSTRUCTIONS) === undefined;
  }),
);
