import t from 'tap';
import { describeProblem, problemOf } from '#src/lab/sandbox/problems.js';

const denied = { platform: 'linux', stderr: 'bwrap: setting up uid map: Permission denied\n' };

for (const [kind, fault, says] of [
  ['windows', { platform: 'win32' }, /^[^.]*WSL2[^.]*\.$/],
  ['not-linux', { platform: 'darwin' }, /for Linux only\. Remove `sandbox: bubblewrap`/],
  ['not-linux', { platform: 'freebsd', kind: 'bubblewrap' }, /no sandbox for freebsd\. Set `sandbox: none`.* agents/],
  [
    'not-installed',
    { platform: 'linux', appArmorRestrictsNamespaces: true },
    /apt install bubblewrap.*`sandbox: none`/,
  ],
  [
    'apparmor',
    { ...denied, appArmorRestrictsNamespaces: true },
    /Permission denied\. AppArmor.*userns,.*apparmor_parser -r/,
  ],
  ['not-allowed', denied, /Permission denied\. Allow user namespaces/],
]) {
  t.test(kind, async (t) => {
    t.equal(problemOf(fault).kind, kind);
    t.match(describeProblem(problemOf(fault)), says);
  });
}
