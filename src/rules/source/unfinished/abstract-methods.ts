import { type Change, earlierFunction, isNew } from '../../../project/syntax/code/change.js';
import { type Code, remembered } from '../../../project/syntax/code/code.js';
import { nameOf } from '../../../project/syntax/code/parts.js';
import { placeholderOf } from './placeholders.js';

const NEEDS_NO_BODY = /abstract|overload|singledispatch|hookspec|\.group\b/;
const ABSTRACT_CLASS =
  /\b(ABC|ABCMeta|Protocol|abstract|interface|trait)\b|\b_?(Base|Abstract)[A-Z\W]|(Base|Interface|Mixin)\b/;
const PARENTS = /(\bextends\b|\bimplements\b|\((?!.*\b(ABC|ABCMeta|Protocol|Generic|object)\b)).*/s;

const classesIn = remembered((change: Change) => change.after.flatMap(({ root }) => root.find('class')));

/** Whether a function's body is left to others: it is marked so, is overridden, or its class is made to be extended. */
export function isAbstract(fn: Code, change: Change): boolean {
  if (fn.parent?.children.some(({ type, text }) => type === 'decorator' && NEEDS_NO_BODY.test(text))) return true;
  const owner = fn.closest('class');
  if (!owner) return false;
  const [name, ownerName] = [nameOf(fn), nameOf(owner)];
  const heirs = classesIn(change).filter(
    (other) => nameOf(other) !== ownerName && headerOf(other).split(/\W+/).includes(ownerName),
  );
  if (heirs.some((heir) => heir.find('function').some((other) => nameOf(other) === name))) return true;
  if (placeholderOf(fn) === 'marked') return false;
  const ownHeader = headerOf(owner).replace(PARENTS, '');
  if (ABSTRACT_CLASS.test(ownHeader) || heirs.length > 0) return true;
  if (earlierFunction(fn, change)) return false;

  const methods = owner.find('function').filter((other) => !/^(__init__|constructor)$/.test(nameOf(other)));
  const isCalledByOwner = [`self.${name}(`, `this.${name}(`].some((call) => owner.text.includes(call));
  const hadSuchMethods = methods.some((other) => placeholderOf(other) === 'refusal' && !isNew(other, change));
  const isInterface = ownHeader === headerOf(owner) && owner.type !== 'impl_item' && methods.every(placeholderOf);
  return isCalledByOwner || hadSuchMethods || isInterface;
}

function headerOf(owner: Code): string {
  return owner.file.text.slice(owner.start, owner.child('body')?.start ?? owner.start).slice(0, 300);
}
