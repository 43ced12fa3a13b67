import { oneLine } from '../../support/text.js';

/** Why bubblewrap cannot run on this machine, in sentences for the operator. */
export interface SandboxProblem {
  kind: 'windows' | 'not-linux' | 'not-installed' | 'apparmor' | 'not-allowed';
  cause: string;
  /** What makes bubblewrap work, where something can. */
  cure?: string;
}

export interface SandboxFault {
  platform: NodeJS.Platform;
  /** What bubblewrap printed. Undefined where there is no such program. */
  stderr?: string;
  appArmorRestrictsNamespaces?: boolean;
}

/** Nothing can be run there, with a sandbox or without. */
export const WINDOWS_MESSAGE =
  'loopgate does not run on Windows itself: install WSL2 (`wsl --install`) and run it there.';

const APPARMOR_PROFILE = 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }';
const APPARMOR_CURE = `echo '${APPARMOR_PROFILE}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`;

export function problemOf({ platform, stderr, appArmorRestrictsNamespaces }: SandboxFault): SandboxProblem {
  if (platform === 'win32') return { kind: 'windows', cause: WINDOWS_MESSAGE };
  if (platform !== 'linux') return { kind: 'not-linux', cause: 'bubblewrap cannot run here: it is for Linux only.' };
  if (stderr === undefined) {
    return {
      kind: 'not-installed',
      cause: 'bubblewrap cannot run here: there is no bwrap on the PATH.',
      cure: 'Install the package bubblewrap, as with `sudo apt install bubblewrap`.',
    };
  }
  const cause = `bubblewrap cannot run here: ${oneLine(stderr).replace(/\.$/, '') || 'it failed'}.`;
  if (appArmorRestrictsNamespaces) {
    const cure = `AppArmor keeps user namespaces from it, as on Ubuntu 24.04. Allow them with \`${APPARMOR_CURE}\`.`;
    return { kind: 'apparmor', cause, cure };
  }
  return { kind: 'not-allowed', cause, cure: 'Allow user namespaces, which a container forbids by default.' };
}

/** The whole message, for one who has a configuration already. */
export function describeProblem({ kind, cause, cure }: SandboxProblem): string {
  if (kind === 'windows') return cause;
  return `${cause} ${cure ? `${cure} Or set` : 'Set'} \`sandbox: none\` to run judged code with no sandbox.`;
}
