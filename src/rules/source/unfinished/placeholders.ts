import { type Code, remembered } from '../../../project/syntax/code/code.js';
import { constantOf, isTrivial } from '../../../project/syntax/code/literals.js';
import { bodyOf, callOf, isThrow, parametersOf, statementsOf } from '../../../project/syntax/code/parts.js';

/** `marked` says that it is still to do. `refusal` only says that it is not implemented. */
export type Placeholder = 'marked' | 'refusal' | 'ellipsis';

const TO_DO = /\b(TODO|FIXME|TBD|WIP)\b|^\W*(todo|fixme)\b/m;
const NO_BODY_YET =
  /^\W*(stub(bed)?|placeholder)\b|\b(todo|fixme)\W{1,4}(implement|write|finish|fill)|\bnot yet (implemented|written|done)|\bnot implemented yet|\bimplement (me|this|later)|\bto be (implemented|written|done)|\bcoming soon|\b(code|logic|implementation) (goes )?here|\bin a real (implementation|app)|\b(mock|dummy|fake|stub|placeholder) implementation/im;
const NOT_IMPLEMENTED = /\bnot[ _]?impl(emented)?(error|exception)?\b|\bunimplemented\b/i;
const STANDS_FOR_RESULT = /^\W*(TODO|FIXME)\b\W*($|impl)|^\W*[Nn]ot (yet )?implemented\W*$/;
const LEFT_TO_SUBCLASSES = /subclass|overrid|abstract|derived|(must|should) (be )?implement/i;
const LOGS = /^(log|warn(ing)?|info|debug|error|e?print(ln|f)?)$/i;
const GIVES_ERROR = /\b(Err|errors\.New|Errorf|reject)\(/;
const MAKES_VALUE = /^([A-Z]|(new|default|from|into|to_\w+|vec|resolve|reject|list|dict|set|tuple|of|empty\w*)$)/;

export const placeholderOf = remembered((fn: Code): Placeholder | undefined => {
  const body = bodyOf(fn);
  if (!body || !isIdle(fn)) return undefined;
  const statements = statementsOf(body);
  const refusals = statements.filter((node) => isThrow(node) || isLog(node) || GIVES_ERROR.test(node.text));
  const refusal = refusals.map(({ text }) => text).join('\n');
  if (LEFT_TO_SUBCLASSES.test(refusal)) return undefined;

  const docstring = body.kind === 'block' && body.children.length > statements.length ? body.children[0]?.text : '';
  const notes = [...commentsIn(fn), docstring?.split('\n', 1)[0], refusal].join('\n');
  const results = statements.filter((node) => !refusals.includes(node)).flatMap((node) => node.all());
  // A TODO on a function that gives a constant, as it should, is a note on working code.
  const givesConstant =
    parametersOf(fn).length === 0 &&
    results.some((node) => /^(string|number)$/.test(node.kind ?? '') && !isTrivial(node));
  if (NO_BODY_YET.test(`${commentAbove(fn)}\n${notes}`) || (TO_DO.test(notes) && !givesConstant)) return 'marked';
  if (results.some(({ kind, text }) => kind === 'string' && STANDS_FOR_RESULT.test(text))) return 'marked';

  // A refusal that gives a reason of its own is behaviour.
  const messages = refusals.flatMap((node) => node.find('string')).map(({ text }) => text);
  const hasReason = messages.some((text) => !NOT_IMPLEMENTED.test(text) && text.includes(' '));
  if (NOT_IMPLEMENTED.test(refusal) && !hasReason) return 'refusal';
  return statements.length === 1 && statements[0]?.type === 'ellipsis' ? 'ellipsis' : undefined;
});

/** It only throws, logs, or gives back a constant or an argument. */
export function isIdle(fn: Code): boolean {
  const parameters = parametersOf(fn);
  const isPlain = (value: Code): boolean =>
    parameters.includes(value.text) ||
    (constantOf(value) !== undefined && value.find('call').every((call) => MAKES_VALUE.test(callOf(call).name)));
  return statementsOf(bodyOf(fn)).every((node) => {
    if (isThrow(node) || isLog(node) || node.type === 'pass_statement') return true;
    if (node.kind === 'return') return node.children.every(isPlain);
    const isValue = fn.file.path.endsWith('.rs') || node.parent === fn || node.kind === 'keyword';
    return (isValue && isPlain(node)) || /^(void |(let )?_ = )\w+;?$/.test(node.text);
  });
}

/** One case of a working function that throws, and says that it is still to do. */
export function isStubbedBranch(node: Code): boolean {
  if (node.kind !== 'case' && node.kind !== 'if') return false;
  const body = node.child('consequence') ?? node.children.at(-1);
  const [only, other] = statementsOf(body);
  if (!body || !only || other || !isThrow(only)) return false;
  const notes = commentsIn(node).join('\n');
  return TO_DO.test(only.text) || (TO_DO.test(notes) && NOT_IMPLEMENTED.test(only.text));
}

function isLog(node: Code): boolean {
  return node.kind === 'call' && LOGS.test(callOf(node).name);
}

/** With any on its last line. */
function commentsIn({ file, start, end }: Code): string[] {
  const lineEnd = file.text.indexOf('\n', end);
  const limit = lineEnd < 0 ? file.text.length : lineEnd;
  return file.comments.filter((one) => one.start >= start && one.start < limit).map(({ text }) => text);
}

function commentAbove({ file, line }: Code): string {
  const comment = file.comments.find((one) => one.line === line - 1);
  return comment && TO_DO.test(comment.text) ? comment.text : '';
}
