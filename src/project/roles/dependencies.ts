const DEPENDENCY_FOLDERS = new Set(['node_modules', 'site-packages', '.venv', 'venv', '.tox', '.nox', '.bundle']);

/** Whether a path is, or lies in, a folder that a package manager fills. */
export function isInstalled(path: string): boolean {
  return path.split('/').some((name) => DEPENDENCY_FOLDERS.has(name));
}

export function isLockfile(path: string): boolean {
  return /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|[\w-]+\.lock)$/.test(path);
}

/** Packages that run tests, assert, or write the report. */
export const RUNNER_PACKAGES = [
  ...['mocha', 'mocha-junit-reporter', 'chai', 'should', 'expect', 'assert', 'tap', 'tape', 'ava', 'jasmine'],
  ...['jest', 'jest-cli', 'jest-circus', 'jest-junit', 'vitest', '@jest/*', '@vitest/*', '@tapjs/*', 'node', 'npm'],
];
