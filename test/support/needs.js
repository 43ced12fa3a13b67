/** Options for a test that needs a program: a visible skip where it is missing, and a failure when CI is set. */
export function needs(program, available) {
  if (available) return {};
  if (process.env.CI) throw new Error(`${program} is missing, and CI must run every test`);
  return { skip: `${program} is not available` };
}
