import { posix } from 'node:path';
import type { Checkout } from '../../client/checkout.js';
import { gitignoreMatcher, pathMatcher } from '../../support/globs.js';
import type { Program } from '../options.js';
import { changesBetween, editTree, type Work } from '../replay.js';

/** What an agent program loads from the folder that it starts in: instructions, settings, hooks, skills and variables. */
export const isInstructionFile = pathMatcher(
  [
    '{AGENT,AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI,CONTEXT,QWEN,CONVENTIONS,copilot-instructions}.md',
    '.{claude,codex,gemini,opencode,agents,cursor,qwen}',
    '.{mcp.json,cursorrules,windsurfrules,clinerules,aider.conf.yml,env}',
    'opencode.{json,jsonc}',
    // These would hide files from its searches.
    '.{ignore,rgignore,geminiignore}',
  ],
  { nocase: true },
);

const PATH_LIKE = /[\w@.*/-]*[\w*]/g;
const OWN_SCRIPT = /^(?:sh -c )?\s*(?:(?:\w*sh|node|python3?)\s+)?(?:\.\/)?([^\s;]+)/;

/**
 * The work as one commit on its base, with nothing in it by which the agent could instruct the reviewer. Instruction files
 * are as the base has them, and so is the reviewer's own script. One that would load a changed file is left out.
 */
export async function withoutNewInstructions(
  checkout: Checkout,
  { base, head }: Work,
  reviewer: Program,
): Promise<{ commit: string; withheld: string[] }> {
  const [, script] = OWN_SCRIPT.exec(reviewer.command.join(' ')) ?? [];
  const changes = await changesBetween(checkout, base, head);
  const undone = changes.filter(({ path }) => isInstructionFile(path) || path === script);
  const changed = changes.filter((change) => !undone.includes(change)).map(({ path }) => path);
  const files = new Set(await checkout.filesAt(base));

  async function loadsChange(path: string, seen: Set<string>): Promise<boolean> {
    if (seen.has(path) || !files.has(path)) return false;
    seen.add(path);
    const text = await checkout.read(['cat-file', 'blob', `${base}:${path}`]).catch(() => '');
    const { matches, paths } = referencesIn(path, text);
    if (changed.some(matches)) return true;
    for (const next of paths) if (await loadsChange(next, seen)) return true;
    return false;
  }

  const entries = undone.map(({ before }) => before);
  for (const path of [...files].filter(isInstructionFile)) {
    if (await loadsChange(path, new Set())) entries.push({ path: Buffer.from(path), mode: '000000', id: base });
  }
  const tree = await editTree(checkout, head, entries);
  return { commit: await checkout.commitTree(tree, [base], 'The work'), withheld: undone.map(({ path }) => path) };
}

/** A document loads only what it names after an `@`. Settings may load any file that they name, and a link its target. */
function referencesIn(path: string, text: string): { matches(changed: string): boolean; paths: string[] } {
  const isLink = !/\s/.test(text);
  const words = text.match(PATH_LIKE) ?? [];
  const names = (isLink || !/\.md$/i.test(path) ? words : words.filter((word) => word.startsWith('@'))).map((word) =>
    word.replace(/^@/, ''),
  );
  const paths = names.flatMap((name) => [posix.join(posix.dirname(path), name), posix.normalize(name)]);
  const isListed = gitignoreMatcher(names.filter((name) => /\.(mdc?|txt)$/i.test(name) && !name.includes('..')));
  const matches = (changed: string): boolean =>
    isListed(changed) ||
    // A variable may stand in front, as in `$CLAUDE_PROJECT_DIR/hook.sh`.
    paths.some((one) => `/${one}`.endsWith(`/${changed}`) || (isLink && changed.startsWith(`${one}/`)));
  return { matches, paths };
}
