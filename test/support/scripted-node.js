// A stand-in for `node --test` that runs small CommonJS projects in this process, and reports as Node does.
import realAssert from 'node:assert';
import { posix } from 'node:path';
import { compileFunction } from 'node:vm';
import picomatch from 'picomatch';

class Exit {}
class Hang {}

const OWN_PATTERNS = ['**/test/**/*.js', '**/*[._-]test.js', '**/test-*.js'];
const escaped = (text) => text.replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const caseOf = (name, inner = '') => `<testcase name="${escaped(name)}" classname="test">${inner}</testcase>`;
const failure = (message) => `<failure message="${escaped(message)}"/>`;

/** `files` has each path's text. A test may call `hang()`, and `attempt()` gives the number of the run. */
export function scriptedNode(command, files, attempt) {
  const words = (files.get(/^sh (\S+)/.exec(command)?.[1]) ?? command).trim().split(/\s+/);
  if (words[0] === 'sh') return { exitCode: 2, output: `sh: cannot open ${words[1]}` };
  if (words[0] !== 'node') return { exitCode: 127, output: `${words[0]}: not found` };
  const globs = words.filter((word, at) => word.endsWith('.js') && words[at - 1] !== '--require');
  const options = {
    preload: words.filter((_, at) => words[at - 1] === '--require'),
    pattern: words.find((word) => word.startsWith('--test-name-pattern='))?.split('=')[1] ?? '',
    attempt,
  };
  const isTest = picomatch(globs.length > 0 ? globs : OWN_PATTERNS);
  try {
    const tests = [...files.keys()].filter((path) => isTest(path)).sort();
    const report = `<testsuites>${tests.flatMap((path) => runFile(path, files, options)).join('')}</testsuites>`;
    return { exitCode: report.includes('<failure') ? 1 : 0, output: '', report };
  } catch (error) {
    if (error instanceof Hang) return { exitCode: 137, output: '', stopped: 'at its time limit of 1 s' };
    throw error;
  }
}

function runFile(path, files, { preload, pattern, attempt }) {
  const declared = [];
  const test = (name, body) => declared.push({ name, body: name.includes(pattern) ? body : undefined });
  Object.assign(test, { test, it: test, skip: (name) => declared.push({ name }), todo: (name) => test.skip(name) });
  const assert = Object.assign((...args) => realAssert(...args), realAssert);
  const thrower = (Kind) => () => {
    throw new Kind();
  };
  const globals = { process: { exit: thrower(Exit), argv: ['node', path], env: {} }, hang: thrower(Hang), attempt };
  const modules = new Map(
    [
      ['node:test', test],
      ['node:assert', assert],
      ['assert', assert],
    ].map(([name, exports]) => [name, { exports }]),
  );

  function load(from, name) {
    const file = name.startsWith('.') ? posix.join(from, '..', name) : name;
    if (modules.has(file)) return modules.get(file).exports;
    if (!files.has(file)) throw new Error(`Cannot find module '${name}'`);
    if (file.endsWith('.json')) return JSON.parse(files.get(file));
    const module = { exports: {} };
    modules.set(file, module);
    const scope = { module, exports: module.exports, require: (other) => load(file, other), ...globals };
    compileFunction(files.get(file), Object.keys(scope))(...Object.values(scope));
    return module.exports;
  }

  const cases = [];
  const errorOf = (work) => {
    try {
      return void work();
    } catch (error) {
      if (error instanceof Hang) throw error;
      return error;
    }
  };
  const loadError = errorOf(() => [...preload, `./${path}`].map((name) => load('x', name)));
  if (loadError && !(loadError instanceof Exit)) return [caseOf(path, failure(loadError.message))];
  for (const { name, body } of loadError ? [] : declared) {
    const error = body && errorOf(body);
    if (error instanceof Exit) break;
    cases.push(caseOf(name, body ? error && failure(error.message) : '<skipped/>'));
  }
  return cases.length > 0 ? cases : [caseOf(path)];
}
