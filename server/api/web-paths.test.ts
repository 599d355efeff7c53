import { expect, test } from "vitest";
import { returnPath } from "./web-paths";

test("signing in returns to a path of the app, with its query", () => {
  expect(returnPath("/missions?status=halted&_rsc=1x")).toBe("/missions?status=halted");
});

test.each([
  "https://example.com/",
  "//example.com",
  "/\\example.com",
  "/.//example.com",
  "/\t/example.com",
  "javascript:alert(1)",
  undefined,
])("signing in never leads to %j", (wanted) => {
  expect(returnPath(wanted)).toBe("/");
});
