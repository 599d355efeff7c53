import fc from "fast-check";
import { expect, test } from "vitest";
import { compact } from "./compact";

const LIMIT = 30_000;

function history(sizes) {
  const exchange = (size, step) => {
    const call = { toolCallId: `call-${step}`, toolName: "bash" };
    const result = { ...call, type: "tool-result", output: { type: "text", value: "x".repeat(size) } };
    return [
      { role: "assistant", content: [{ ...call, type: "tool-call", input: { command: `step ${step}` } }] },
      { role: "tool", content: [result] },
    ];
  };
  return [{ role: "user", content: "The task" }, ...sizes.flatMap(exchange)].map((message) => ({
    attempt: 1,
    message,
  }));
}

const idsOf = (messages, role) =>
  messages.filter((message) => message.role === role).map(({ content }) => content[0].toolCallId);
const isPrefix = (earlier, later) => JSON.stringify(later).startsWith(JSON.stringify(earlier).slice(0, -1));

test("any history stays in bounds, and keeps its task, its latest step and each call's result", () => {
  const check = (sizes) => {
    const turns = history(sizes);
    const messages = compact(turns, LIMIT);
    expect(messages[0]).toEqual(turns[0].message);
    if (sizes.length > 0) expect(JSON.stringify(messages.slice(-2))).toContain(`step ${sizes.length - 1}`);
    expect(idsOf(messages, "tool")).toEqual(idsOf(messages, "assistant"));
    expect(JSON.stringify(messages).length).toBeLessThan(LIMIT * 1.25);
  };
  fc.assert(fc.property(fc.array(fc.nat(16_000), { maxLength: 80, size: "max" }), check), { seed: 1 });
});

test("it folds in large steps, between which each request extends the one before", () => {
  const requests = Array.from({ length: 100 }, (_, steps) => compact(history(Array(steps).fill(800)), LIMIT));
  const folds = requests.flatMap((request, index) =>
    index > 0 && !isPrefix(requests[index - 1], request) ? [index] : [],
  );
  expect(folds).toEqual([29, 49, 69, 89]);
  expect(requests[29][1].content).toContain("bash: step 0");
  expect(requests[29][1].content).toContain(`step 28"}\n<tool-output>\n${"x".repeat(800)}\n`);
  // A reply's thinking is bound to all that came before it, so none may outlive a fold.
  for (const fold of folds) expect(requests[fold].map(({ role }) => role)).toEqual(["user", "user"]);
});
