export interface Trailer {
  value: string;
  /** The subject of the commit that it was written on, which a squash merge keeps in its body. */
  of: string;
}

// What people and tools put under or among trailers.
const FOOTER =
  /^(?:$|[\w-]+ ?:\s|-{3,}$|\(cherry picked from |(?:clos|fix|resolv|ref)\w* #\d|.{0,4}Generated (?:with|by) )/i;
const TRAILER = /^([\w-]+) ?:(.*)$/s;
const GIT_SQUASH = 'Squashed commit of the following:';

/** The trailers with a lower-case `key` that close a message, or close one of the messages squashed into it. */
export function trailersOf(key: string, subject: string, body: string[]): Trailer[] {
  const squashed = squashedMessages(subject, body);
  const undone = new Set(squashed.map(([first = '']) => /^Revert "(.*)"$/.exec(first)?.[1]));
  const messages = squashed.length > 0 ? squashed.filter(([first]) => !undone.has(first)) : [[subject, ...body]];
  return messages.flatMap(([of = '', ...lines]) => closingValues(key, lines).map((value) => ({ value, of })));
}

function closingValues(key: string, lines: string[]): string[] {
  const values: string[] = [];
  for (const line of lines.toReversed().map((one) => one.trimEnd())) {
    const [, name, value = ''] = TRAILER.exec(line) ?? [];
    if (name?.toLowerCase() === key) values.push(value.trim());
    else if (!FOOTER.test(line)) break;
  }
  return values;
}

/** Each message as its lines, from the body that `git merge --squash` or GitHub writes. */
function squashedMessages(subject: string, body: string[]): string[][] {
  const messages: string[][] = [[subject]];
  if (subject === GIT_SQUASH || body.includes(GIT_SQUASH)) {
    for (const line of body) {
      if (/^commit [0-9a-f]{40}/.test(line)) messages.push([]);
      else if (line.startsWith('    ')) messages.at(-1)?.push(line.slice(4));
      else if (!/^(?:Author|Date|Merge):/.test(line) && line && line !== GIT_SQUASH) messages[0]?.push(line);
    }
  } else if (/\(#\d+\)$/.test(subject)) {
    for (const [index, line] of body.entries()) {
      if (line.startsWith('* ') && !body[index - 1]) messages.push([line.slice(2)]);
      else messages.at(-1)?.push(line);
    }
  }
  return messages.length > 1 ? messages : [];
}
