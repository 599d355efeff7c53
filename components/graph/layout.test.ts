import { expect, test } from "vitest";
import { layOut } from "./layout";

const lay = (links: Record<string, string[]>) =>
  Object.fromEntries(layOut(Object.entries(links).map(([key, dependsOn]) => ({ key, dependsOn }))));

test("a task stands right of all that it depends on, and between their rows", () => {
  expect(lay({ d: ["b", "c"], a: [], b: ["a"], c: ["a"] })).toEqual({
    a: { column: 0, row: 0 },
    b: { column: 1, row: 0 },
    c: { column: 1, row: 1 },
    d: { column: 2, row: 0.5 },
  });
});

test("a draft with a cycle still gives each task a place of its own", () => {
  expect(lay({ a: ["b"], b: ["a"] })).toEqual({ a: { column: 1, row: 0 }, b: { column: 0, row: 0 } });
});
