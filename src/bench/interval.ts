const Z_95 = 1.959963984540054;

/** Wilson's 95% interval for a rate. Unlike the normal one it stays honest at 0 and for a handful of trials. */
export function wilsonInterval(hits: number, trials: number): { low: number; high: number } {
  if (trials === 0) return { low: 0, high: 1 };
  const squared = Z_95 ** 2;
  const centre = (hits + squared / 2) / (trials + squared);
  const margin = (Z_95 * Math.sqrt((hits * (trials - hits)) / trials + squared / 4)) / (trials + squared);
  return { low: hits === 0 ? 0 : centre - margin, high: hits === trials ? 1 : centre + margin };
}
