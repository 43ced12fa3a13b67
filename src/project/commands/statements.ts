import { parseShell, type ShellNode } from './shell.js';

/**
 * The parts of a script that are joined by `&&`, `;` or a new line. A pipeline, a block and a list with `||` each stay
 * whole, and so does a script that does not parse or that starts something in the background.
 */
export async function statementsOf(text: string): Promise<string[]> {
  const script = await parseShell(text);
  const nodes = script?.root.children.filter(({ type }) => type !== 'comment') ?? [];
  const after = ({ start, text: own }: ShellNode): string => text.slice(start + own.length).trimStart();
  if (!script?.isWhole || nodes.some((node) => after(node).startsWith('&'))) return [text];
  return nodes.flatMap((node) => {
    const parts: string[] = [];
    // The grammar gives a redirection to the whole list before it.
    const unwrapped = (one?: ShellNode): ShellNode | undefined =>
      one?.type === 'redirected_statement' ? one.children[0] : one;
    let end = node.start + node.text.length;
    for (let list = unwrapped(node); list?.type === 'list'; list = unwrapped(list.children[0])) {
      const [left, right] = [list.children[0], list.children.at(-1)];
      if (!left || !right || !after(left).startsWith('&&')) return node.text;
      parts.unshift(text.slice(right.start, end));
      end = left.start + left.text.length;
    }
    return [text.slice(node.start, end), ...parts];
  });
}
