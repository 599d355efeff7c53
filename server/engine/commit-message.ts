import { type CheckResult, hasFailed } from "./checks/run";
import { bullets, clip, oneLine, paragraphs, storable } from "./text";

const WIDTH = 72;

/** Wraps prose, and leaves indented lines such as code alone. */
function wrap(text: string): string {
  const breakable = new RegExp(`(?![^\\n]{1,${WIDTH}}$)([^\\n]{1,${WIDTH}}) `, "gm");
  return text
    .split("\n")
    .map((line) => (/^\s/.test(line) ? line : line.replace(breakable, "$1\n")))
    .join("\n");
}

function describeCheck({ command, testsPassed }: CheckResult): string {
  const count =
    testsPassed === null ? "" : ` (${testsPassed} ${testsPassed === 1 ? "test" : "tests"} passed)`;
  return oneLine(command, 200) + count;
}

export function commitMessage(landing: {
  title: string;
  body: string;
  results: CheckResult[];
  /** Findings that a person accepted. */
  accepted: string[];
  missionId: string;
  taskKey: string;
}): string {
  const checks = landing.results
    .filter((result) => result.kind !== "setup" && !hasFailed(result))
    .map(describeCheck);
  const message = paragraphs(
    oneLine(landing.title, 200),
    wrap(clip(landing.body.trim(), 4_000)),
    checks.length > 0 && `Checked on this tree:\n${bullets(checks)}`,
    landing.accepted.length > 0 && `Accepted by a person:\n${wrap(bullets(landing.accepted))}`,
    `Millwright-Mission: ${landing.missionId}\nMillwright-Task: ${landing.taskKey}`,
  );
  return `${storable(message)}\n`;
}
