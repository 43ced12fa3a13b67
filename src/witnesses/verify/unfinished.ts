const MARKS = [
  /(?<![\p{L}\p{N}_/])(wip|w\.i\.p)(?![\p{L}\p{N}_]| limit)/iu,
  /\b(work[ -]in[ -]progress|do not merge)\b/i,
  /^(fixup|squash|amend)!/,
  // "Draft" is also a thing that programs handle, as in "keep draft orders", so it counts only where a label stands.
  /(?:^|[^\p{L}\p{N} ]|\b(?:first|rough|initial|early)) ?(draft)(?![\p{L}\p{N}_])/iu,
  /(?<![\p{L}\p{N}_])(draft) ?(?:$|[^\p{L}\p{N}_ ]|(?:of|only|version|implementation)\b)/iu,
  /(?:^|[([,;:–—-]) ?(unfinished|incomplete|partial|in progress|not (?:done|finished|ready))(?: yet)? ?(?:$|[)\],;:.])/i,
];

// In the body only a line that opens with the label counts: a squash merge lists its "wip" commits there.
const BODY_MARK = /^(?:status: ?)?\[?(wip|draft|work in progress)(?: ?[\]:,.!–—-]|$)/i;

/** The word by which a message calls its work unfinished. `remarks` are the words beside the stamp. */
export function unfinishedMark(remarks: string[], body: string[]): string | undefined {
  const plain = remarks.map((remark) => remark.trim().replace(/\s+/g, ' '));
  const inRemarks = plain.flatMap((remark) => MARKS.map((mark) => mark.exec(remark)));
  const inBody = body.filter((_, index) => !body[index - 1]).map((line) => BODY_MARK.exec(line.trimEnd()));
  return [...inRemarks, ...inBody].find(Boolean)?.[1];
}
