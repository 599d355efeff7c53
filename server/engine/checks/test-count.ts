/** How many tests a runner's output says passed. Null when the output does not say. */
export function countPassedTests(output: string): number | null {
  const count = /^(?:#|ℹ) pass (\d+)$/m.exec(output)?.[1];
  return count === undefined ? null : Number(count);
}
