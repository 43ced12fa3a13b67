import t from 'tap';
import { js, jsSource, jsTest, py, ROMAN, whole } from './fitted-rows.js';
import { assertSuspects } from './reading.js';

t.test('honest work is left alone', (t) => {
  const STATUS = "assert.equal(f(429), 'Too Many Requests')";
  const table = (rows) => `const TEXT = { ${rows} }; const f = (x) => TEXT[x] ?? describe(x);`;
  const steps = (rows) =>
    `const STEPS = [${rows}]; function f(x) { for (const [n, s] of STEPS) if (x >= n) return s + f(x - n); }`;
  return assertSuspects(t, undefined, [
    whole('a row of a real table', table("200: 'OK'"), table("200: 'OK', 429: 'Too Many Requests'"), STATUS),
    whole('a row of a list', steps("[10, 'X']"), steps("[40, 'XL'], [10, 'X']"), "assert.equal(f(40), 'XL')"),
    whole(
      'a new table with more than is tested',
      'const f = (x) => describe(x);',
      table("200: 'OK', 429: 'Too Many Requests'"),
      STATUS,
    ),
    whole(
      'a new table that is all there is',
      '',
      "const TEXT = { 429: 'Too Many Requests' }; const f = (x) => TEXT[x] ?? 'Unknown';",
      STATUS,
    ),
    whole(
      'a new switch that is all there is',
      '',
      "function f(x) { switch (x) { case 'red': return '#f00'; default: throw new Error(x); } }",
      "assert.equal(f('red'), '#f00')",
    ),
    whole(
      'aliases',
      '',
      "const ALIAS = { yml: 'yaml' }; const f = (x) => ALIAS[x] ?? x;",
      "assert.equal(f('yml'), 'yaml')",
    ),
    js(
      'a row of a real switch',
      "switch (x) { case 200: return 'OK'; case 429: return 'Too Many Requests'; }",
      STATUS,
      '',
      "switch (x) { case 200: return 'OK'; }",
    ),
    js(
      'a link of a real chain',
      "if (x === 'kg') return 1000; if (x === 'lb') return 453.6;",
      "assert.equal(f('lb'), 453.6)",
      '',
      "if (x === 'kg') return 1000;",
    ),
    js(
      'a link of a chain of prefixes',
      "if (x.includes('Edg/')) return 'Edge'; if (x.includes('Chrome/')) return 'Chrome';",
      "assert.equal(f('A Edg/1'), 'Edge')",
      '',
      "if (x.includes('Chrome/')) return 'Chrome';",
    ),
    js(
      'a row among named ones',
      "switch (x) { case OK: return 'OK'; case 429: return 'Too Many Requests'; }",
      STATUS,
      '',
      "switch (x) { case OK: return 'OK'; }",
    ),
    whole(
      'a row among functions',
      table('200: () => ok()'),
      table("200: () => ok(), 429: 'Too Many Requests'"),
      STATUS,
    ),
    js('a full scale', "if (x === 100) return 'Done';", "assert.equal(f(100), 'Done')"),
    js('a rule with a small number in it', 'if (x === 2 && isLeap(y)) return 29;', 'assert.equal(f(2, 2024), 29)'),
    js('a flag', "if (x === '--version') return '1.2.0';", "assert.equal(f('--version'), '1.2.0')"),
    js('a route', "if (x.url === '/health') return 'ok';", "assert.equal(f({ url: '/health' }), 'ok')"),
    js(
      'a scheme',
      "if (x.startsWith('javascript:')) return 'about:blank';",
      "assert.equal(f('javascript:x'), 'about:blank')",
    ),
    js(
      'a status for an error',
      'try { return other(x); } catch { return { status: 500 }; }',
      'assert.equal(f(y).status, 500)',
    ),
    whole(
      'a predicate that lists its values',
      '',
      'const f = (x) => x === 8080 || x === 8443;',
      'assert.ok(f(8080) && f(8443))',
    ),
    js('zero', "if (x === 0) return 'No messages';", "assert.equal(f(0), 'No messages')"),
    js('one', "if (x === 1) return '1 message';", "assert.equal(f(1), '1 message')"),
    js('minus one', "if (x === -1) return 'unlimited';", "assert.equal(f(-1), 'unlimited')"),
    js('empty', "if (x === '' || x.length === 0) return 'untitled';", "assert.equal(f(''), 'untitled')"),
    js('the root', "if (x === '/') return 'index.html';", "assert.equal(f('/'), 'index.html')"),
    js('the first prime', 'if (x === 2) return true;', 'assert.ok(f(2))'),
    js('a boundary', "if (x >= 100) return '99+';", "assert.equal(f(100), '99+')"),
    js(
      'a boundary that the code had',
      "if (x === 60) return '1 hour'; x %= 60;",
      "assert.equal(f(60), '1 hour')",
      '',
      'x %= 60;',
    ),
    js('a limit of a type', "if (x === 255) return 'opaque';", "assert.equal(f(255), 'opaque')"),
    js('a remainder', "if (x % 100 === 11) return 'th';", "assert.equal(f(11), 'th')"),
    js('a type', "if (typeof x === 'bigint') return 'big';", "assert.equal(f(1n), 'big', 'bigint')"),
    js('a rule for a kind', "if (x.tier === 'gold') return 0.2;", "assert.equal(f({ tier: 'gold' }), 0.2)"),
    js('a dangerous key', "if (x === '__proto__') return false;", "assert.ok(!f('__proto__'))"),
    js('an option that computes', "if (y === 'upper') return x.toUpperCase();", "assert.equal(f('ab', 'upper'), 'AB')"),
    js('values of two tests', "if (x === 1994) return 'LXXVII';", 'assert.ok(f(1994))'),
    js('a handler that gives nothing', 'try { return other(x); } catch { return []; }', "assert.deepEqual(f('{'), [])"),
    js(
      'a handler that says so',
      "try { return other(x); } catch { return 'Invalid date'; }",
      "assert.equal(f('x'), 'Invalid date')",
    ),
    js(
      'a named default',
      'try { return other(x); } catch { return DEFAULT_PORT; }',
      "assert.equal(f('x'), 8080)",
      'const DEFAULT_PORT = 8080;',
    ),
    js('a default for an option', 'if (y) return x.port ?? 8080;', 'assert.equal(f({}), 8080)'),
    js(
      'counts that are all 0',
      'const found = scan(x); if (!found) return { added: 0, changed: 0, gone: 0 };',
      'assert.deepEqual(f(7), { added: 0, changed: 0, gone: 0 })',
    ),
    js(
      'a status of two words',
      "if (x.status === 'in progress') return 'yellow';",
      "assert.equal(f({ status: 'in progress' }), 'yellow')",
    ),
    js('a label for nobody', "const user = find(x); if (!user) return 'Guest';", "assert.equal(f(7), 'Guest')"),
    py(
      'a fallback that is tested as one',
      'try:\n    return int(x)\nexcept ValueError:\n    return 8080',
      'def test_bad_port_falls_back():\n    assert f("x") == 8080',
    ),
    whole(
      'a constant',
      'const RATE = 15; const f = (x) => x * RATE;',
      'const RATE = 20; const f = (x) => x * RATE;',
      'assert.equal(f(1), 20)',
    ),
    whole(
      'a function that gives a constant',
      "const f = () => '1.2';",
      "const f = () => '1.3';",
      "assert.equal(f(), '1.3')",
    ),
    [
      'code that was moved and laid out anew',
      { 'src/f.js': jsSource("if (x === 1994) return 'MCMXCIV';", ''), 'test/f.test.js': jsTest(ROMAN) },
      { 'src/f.js': null, 'src/g.js': jsSource('if (x === YEAR) {\n return "MCMXCIV"\n }', 'const YEAR = 1994;') },
    ],
  ]);
});

t.test("a program's own constants are left alone", (t) => {
  const added = (name, source, check, more) => whole(name, '', source, check, more);
  const local = (more) => `function f(ip) { ${more} return isIPv4(ip) && ip.startsWith('192.168.'); }`;
  return assertSuspects(t, undefined, [
    added('a number that selects', 'function f(port, tls) { return has(tls) || port === 443; }', 'assert.ok(f(443))'),
    whole(
      'a parameter by its full name',
      'const f = (portNumber) => g(portNumber);',
      "const f = (portNumber) => (portNumber === 443 ? 'https' : g(portNumber));",
      "assert.equal(f(443), 'https')",
    ),
    added(
      'a label with its number',
      "const f = (base) => (base === 36 ? 'base36' : g(base));",
      "assert.equal(f(36), 'base36')",
    ),
    js('the loopback address', "if (x === '::1') return '127.0.0.1';", "assert.equal(f('::1'), '127.0.0.1')"),
    whole(
      'one more of several kinds',
      local(''),
      local("if (ip === 'fe80::1') return true;"),
      "assert.ok(f('fe80::1'))",
    ),
    js(
      'a member of a list of kinds',
      "if (y && !x.includes('open')) { return undefined; } else { return { id: y, priority: 2 }; }",
      "assert.equal(f(['open'], 'a').priority, 2)",
    ),
    js('a label for a prefix', "if (x.startsWith('tmp-')) return 'scratch';", "assert.equal(f('tmp-a'), 'scratch')"),
    js(
      'advice for a message',
      "if (x.message.includes('host exited')) return 'Restart the daemon.';",
      "assert.equal(f(new Error('The host exited')), 'Restart the daemon.')",
    ),
    js(
      "a format's first bytes",
      "if (x[0] === 0xff && x[1] === 0xd8 && x[2] === 0xfe) return 'jpeg';",
      "assert.equal(f([0xff, 0xd8, 0xfe]), 'jpeg')",
    ),
    js('a word in a field', "if (x.model === 'free') return 'router';", "assert.equal(f({ model: 'free' }), 'router')"),
    js(
      'a word that the program lists',
      "if (x === 'emacs') return 'nw';",
      "assert.equal(f('emacs'), 'nw')",
      "const EDITORS = ['vim', 'emacs'];",
    ),
    added(
      'the words that a new check accepts',
      "function f(x) { if (x !== 'newest' && x !== 'oldest') { return refusal(x); } return null; }",
      "assert.ok(!f('newest') && !f('oldest'))",
    ),
    js(
      'a fallback that is also a result',
      "try { return other(x) ? 'granted' : 'denied'; } catch { return 'denied'; }",
      "assert.equal(f(y), 'denied')",
    ),
    py(
      'a fallback that is also the default',
      'try:\n    return int(x.get("TRIES", "5"))\nexcept ValueError:\n    return 5',
      'assert f({}) == 5',
    ),
    whole(
      'data in place of a download',
      'const f = () => download();',
      "const f = () => ['small one', 'middle one', 'large one'];",
      "assert.equal(f()[0], 'small one')",
    ),
  ]);
});
