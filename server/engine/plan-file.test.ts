import { expect, test } from "vitest";
import { readPlanFile } from "./plan-file";

const task = (id, more = {}) => ({ id, title: `Café ${id}`, description: "", ...more });
const planText = (tasks, more = {}) => JSON.stringify({ title: "Plan", tasks, ...more }, null, 2);
const read = (text, encoding?) => readPlanFile(Buffer.from(text, encoding));

test("a byte order mark and Windows line ends change nothing", () => {
  const text = planText([task("a"), task("b", { dependsOn: ["a"] })]);
  expect(read(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(read(text));
  expect(read(text).tasks[1]).toMatchObject({ title: "Café b", dependsOn: ["a"], writes: [] });
});

test("one command may stand for a list", () => {
  const plan = read(planText([task("a")], { setup: "npm ci", checks: ["npm test"] }));
  expect([plan.setup, plan.checks]).toEqual([["npm ci"], ["npm test"]]);
});

test.each([
  [
    "a cycle",
    [task("x"), task("hen", { dependsOn: ["x", "egg"] }), task("egg", { dependsOn: ["hen"] })],
    "hen → egg → hen",
  ],
  ["an unknown id", [task("a", { dependsOn: ["b"] })], '"a" depends on "b", which is not in the plan'],
  ["a duplicate id", [task("a"), task(" a ")], 'Two tasks have the id "a"'],
  ["a misspelt field", [task("a", { depends_on: ["b"] })], 'tasks[0]: Unrecognized key: "depends_on"'],
  ["a missing field", [{ id: "a", title: "A" }], "tasks[0].description: is missing"],
  ["no tasks", [], "at least one task"],
  ["a NUL", [task("a", { description: "\0" })], "tasks[0].description: holds characters that are not text"],
  ["too many tasks", Array.from({ length: 501 }, (_, index) => task(`t${index}`)), "500"],
])("%s is refused by name", (_, tasks, message) => {
  expect(() => read(planText(tasks))).toThrow(message);
});

test.each(["latin1", "utf16le"])("a file in %s is refused with the way out", (encoding) => {
  expect(() => read(`${encoding === "latin1" ? "" : "\uFEFF"}${planText([task("a")])}`, encoding)).toThrow(
    "Save it as UTF-8",
  );
});
