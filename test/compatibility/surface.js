import { execFileSync } from 'node:child_process';
import { ConfigInput } from '#src/config/schema.js';
import * as exported from '#src/index.js';
import { BIN } from '../support/service.js';

function commandLine(path = []) {
  const help = execFileSync(process.execPath, [BIN, ...path, '--help'], { encoding: 'utf8' });
  const [options, commands = ''] = help.split(/^Examples:/m)[0].split(/^Commands:$/m);
  const flags = [...options.matchAll(/^ {2}(?:-\w, )?(--[\w-]+(?: <)?)/gm)].map(([, flag]) =>
    flag.replace('<', 'VALUE'),
  );
  const below = [...commands.matchAll(/^ {2}([a-z-]+)/gm)].map(([, name]) => name).filter((name) => name !== 'help');
  return [...flags.map((flag) => [...path, flag].join(' ')), ...below.flatMap((name) => commandLine([...path, name]))];
}

/** All that a program can depend on, besides the HTTP API. */
export function surface() {
  const methods = Object.getOwnPropertyNames(exported.LoopgateClient.prototype).map((name) => `LoopgateClient.${name}`);
  return {
    exports: [...Object.keys(exported), ...methods],
    flags: commandLine(),
    config: JSON.parse(JSON.stringify(ConfigInput)),
  };
}

const BOUNDS = { minimum: 1, exclusiveMinimum: 1, minLength: 1, minItems: 1, maximum: -1, maxLength: -1, maxItems: -1 };

/**
 * Where `now` would break a program written against `old`. What a program sends may only be taken more widely, and
 * what it reads may only gain fields.
 */
export function breaches(old, now, sent, path = '') {
  if (!now) return [`${path} is gone`];
  if (old.anyOf) {
    const fits = (member) => (now.anyOf ?? [now]).some((other) => breaches(member, other, sent).length === 0);
    return old.anyOf.every(fits) ? [] : [`${path} has lost a form`];
  }
  if (sent && now.anyOf) return breaches({ anyOf: [old] }, now, sent, path);
  const found = ['type', 'const', 'enum']
    .filter((key) => String(old[key]) !== String(now[key]))
    .map((key) => `${path} has another ${key}`);
  const [before, after] = [old.required ?? [], now.required ?? []];
  if (sent) {
    found.push(...after.filter((key) => !before.includes(key)).map((key) => `${path}.${key} is newly required`));
    if (now.pattern && now.pattern !== old.pattern) found.push(`${path} has another pattern`);
    for (const [key, sign] of Object.entries(BOUNDS)) {
      if (key in now && !(sign * now[key] <= sign * old[key])) found.push(`${path} has a tighter ${key}`);
    }
  } else {
    found.push(...before.filter((key) => !after.includes(key)).map((key) => `${path}.${key} may now be absent`));
  }
  for (const group of ['properties', 'patternProperties']) {
    for (const [key, inner] of Object.entries(old[group] ?? {}))
      found.push(...breaches(inner, now[group]?.[key], sent, `${path}.${key}`));
  }
  return old.items ? [...found, ...breaches(old.items, now.items, sent, `${path}[]`)] : found;
}

/** An OpenAPI document as two schemas, of what is sent and of what is read, keyed by route. */
export function sidesOf({ paths }) {
  const objectOf = (entries) => ({ properties: Object.fromEntries(entries) });
  const contentOf = (holder) =>
    objectOf(Object.entries(holder?.content ?? {}).map(([type, { schema }]) => [type, schema]));
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method} ${path}`, operation]),
  );
  const requestOf = ({ parameters = [], requestBody }) => ({
    ...objectOf([...parameters.map(({ name, schema }) => [name, schema]), ['body', contentOf(requestBody)]]),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  });
  const answersOf = ({ responses }) =>
    objectOf(Object.entries(responses).map(([status, response]) => [status, contentOf(response)]));
  return [requestOf, answersOf].map((side) =>
    objectOf(operations.map(([route, operation]) => [route, side(operation)])),
  );
}
