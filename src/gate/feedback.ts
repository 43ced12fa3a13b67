import type { Request } from '../../schemas/turn.js';
import type { Finding } from '../../schemas/witness.js';
import { clip, oneLine, quote, shortId } from '../support/text.js';
import type { Assessment } from './assess.js';

const MAX_FEEDBACK = 4000;
const ROOM_FOR_OVERFLOW_NOTE = 30;

/** The loop's next prompt: what was claimed, what was seen, and what would settle it. `closing` is never cut. */
export function feedbackOn(unmet: readonly Assessment[], closing?: string): string {
  const [first] = unmet;
  if (first?.result.verdict === 'NOT_YET' && !first.result.request && !first.name)
    return `${first.result.summary} ${first.remedy}`;
  // An appeal that was quoted here would pass for an echo when the agent makes it again.
  const claim = first?.result.request?.claim?.split(/LOOPGATE[\p{Pd}_]/iu)[0]?.trim();
  const opening = `You claimed to be done${claim ? ` (${quote(claim)})` : ''}, but that is not witnessed.`;
  const ending = closing ? `\n\n${closing}` : '';
  const room = Math.floor((MAX_FEEDBACK - opening.length - ending.length) / unmet.length) - 2;
  return [opening, ...unmet.map((assessment) => section(assessment, room))].join('\n\n') + ending;
}

function section(assessment: Assessment, room: number): string {
  const { result, findings } = assessment;
  const label = result.verdict === 'REFUSED' ? 'Could not check' : 'Seen by';
  const summary = result.summary ?? 'no evidence for the claim.';
  const seen = clip(`${label} ${assessment.name ?? nameOf(result.request)}: ${summary}`, Math.floor(room * 0.35));
  const advice = clip(`To settle it: ${remedyFor(assessment)}`, Math.floor(room * 0.45));

  const blockers = findings
    .flatMap((finding) => (finding.blocking ? describe(finding) : []))
    .filter((text) => !summary.includes(text));
  const lines: string[] = [];
  let left = room - seen.length - advice.length - ROOM_FOR_OVERFLOW_NOTE;
  const share = Math.max(200, Math.floor(left / blockers.length) - 3);
  for (const blocker of blockers) {
    const line = `- ${oneLine(blocker, share)}`;
    left -= line.length + 1;
    if (left < 0) break;
    lines.push(line);
  }
  if (lines.length < blockers.length) lines.push(`- and ${blockers.length - lines.length} more`);
  return [seen, ...lines, advice].join('\n');
}

function describe({ subject, detail, path, line }: Finding): string {
  const namesItsCommit = subject && /^[0-9a-f]{40,64}$/.test(subject) && detail.includes(shortId(subject));
  const said = subject && !namesItsCommit ? `${subject}: ${detail}` : detail;
  return path && !said.includes(path) ? `${path}${line ? `:${line}` : ''}: ${said}` : said;
}

function nameOf(request?: Request): string {
  if (!request) return 'the criterion';
  return request.kind === 'witness' ? `the witness ${quote(request.source ?? '', 100)}` : request.kind;
}

function remedyFor({ remedy, retryable, result }: Assessment): string {
  if (remedy?.trim()) return remedy.trim();
  if (retryable) return 'Wait a little, then claim done again.';
  if (result.verdict === 'REFUSED') return 'More work will not help. Stop, and tell the operator what is said above.';
  return 'Do what is missing, commit it, and claim done again.';
}
