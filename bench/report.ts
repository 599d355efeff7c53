/** Prints a figure beside its target, and fails the run if it misses. */
export function report(
  name: string,
  value: number,
  unit: string,
  target?: { atMost: number } | { atLeast: number },
) {
  const figure =
    `${name.padEnd(62)} ${value.toLocaleString("en-US", { maximumFractionDigits: 2 })} ${unit}`.trimEnd();
  if (!target) return console.log(figure);

  const isMet = "atMost" in target ? value <= target.atMost : value >= target.atLeast;
  const goal = "atMost" in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`;
  console.log(`${figure} (${goal}${isMet ? "" : ": MISSED"})`);
  if (!isMet) process.exitCode = 1;
}
