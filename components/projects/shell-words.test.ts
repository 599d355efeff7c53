import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { commandLine } from "./shell-words";

test("a shell reads back the very words that were quoted", () => {
  const words = ["a b", "it's", "$(echo no)", "`echo no`", "a;b", "~", "*", "", "#1", "a\nb", "größe", "\\"];
  const printed = execFileSync("sh", ["-c", commandLine(["printf", "%s\\0", ...words])], {
    encoding: "utf8",
  });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

test("plain words stay unquoted", () => {
  expect(commandLine(["git", "clone", "git@example.com:team/app.git"])).toBe(
    "git clone git@example.com:team/app.git",
  );
});
