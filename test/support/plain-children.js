// Loaded before each test file. tap puts its hooks into the environment of every process that a test starts, even one
// that is given an empty environment. They would reach judged code, and end a service on signals that Node ignores.
import spawns from 'process-on-spawn';

spawns.removeAllListeners();
// tap's own module may be loaded after this one.
spawns.addListener = () => {};
delete process.env.NODE_OPTIONS;
