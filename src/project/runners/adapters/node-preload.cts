// Loaded by the judged project's own Node, and never by loopgate. Before version 24, Node's JUnit report names no file.
// Afterwards it names the one that called `test`, which may be a helper of many.
import asyncHooks = require('node:async_hooks');
import path = require('node:path');
import url = require('node:url');

/** What `node --test` has for each test file. It is no public interface, so where it changes, no file is named. */
interface FileTest {
  name: string;
  addToReport?(event: { data?: { file?: string; classname?: string } }): void;
}

function nameFileIn(test: FileTest): void {
  const { addToReport } = test;
  if (typeof addToReport !== 'function') return;
  test.addToReport = (event) => {
    const [file, { data = {} }] = [path.resolve(test.name), event];
    const isOwn = [file, url.pathToFileURL(file).href].includes(data.file ?? '');
    // The JUnit reporter writes this out, and no reporter takes a result from it.
    data.classname = `${isOwn ? 'in' : 'through'}:${file}`;
    addToReport.call(test, event);
  };
}

if (process.execArgv.includes('--test')) {
  asyncHooks.createHook({ init: (_, type, __, test) => type === 'Test' && nameFileIn(test as FileTest) }).enable();
  const own = process.env.NODE_OPTIONS?.replace(/ ?--require "[^"]*\/node-preload\.cjs"/g, '');
  if (own) process.env.NODE_OPTIONS = own;
  else delete process.env.NODE_OPTIONS;
}
// Node 24 hands its options on to each test file as flags.
process.execArgv = process.execArgv.filter((flag) => !flag.endsWith('/node-preload.cjs'));
delete require.cache[__filename];
