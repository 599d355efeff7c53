import { callsOf, outputOf, resultsOf, type Turn } from "./turns";

const REPEATS = 3;
const LONGEST_CYCLE = 3;

/** True when the latest steps are one short cycle, run three times with the same results. */
export function isRepeating(turns: Turn[]): boolean {
  const sinceLastWord = turns.slice(turns.findLastIndex((turn) => turn.message.role === "user") + 1);
  const steps = sinceLastWord.flatMap((turn, index) => {
    const reply = sinceLastWord[index - 1];
    if (turn.message.role !== "tool" || !reply) return [];
    const calls = callsOf(reply).map((call) => [call.toolName, call.input]);
    // Timings differ from run to run without anything having changed.
    const results = resultsOf(turn).map((result) => outputOf(result).replace(/\d+\.\d+|\d+ ?m?s\b/g, ""));
    return [JSON.stringify([calls, results])];
  });

  for (let length = 1; length <= LONGEST_CYCLE; length++) {
    const latest = steps.slice(-length * REPEATS);
    if (
      latest.length === length * REPEATS &&
      latest.every((step, index) => step === latest[index % length])
    ) {
      return true;
    }
  }
  return false;
}
