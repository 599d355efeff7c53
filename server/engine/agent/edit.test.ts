import { expect, test } from "vitest";
import { replaceText, rewrite } from "./edit";

const edit = (content, change) => replaceText(Buffer.from(content), change).toString();

test.each([
  ["LF text in a CRLF file", "a\r\nb\r\nc\r\n", { old: "a\nb", new: "x\ny" }, "x\r\ny\r\nc\r\n"],
  ["new lines in a CRLF file", "a\r\nb\r\n", { old: "a", new: "x\ny" }, "x\r\ny\r\nb\r\n"],
  ["a file with mixed line ends", "a\r\nb\r\nc\nd\n", { old: "c\nd", new: "x\ny" }, "a\r\nb\r\nx\ny\n"],
  ["dollar signs", "price", { old: "price", new: "$& $$ $1" }, "$& $$ $1"],
  ["every match", "é é", { old: "é", new: "ü", all: true }, "ü ü"],
])("an edit handles %s", (_, content, change, expected) => {
  expect(edit(content, change)).toBe(expected);
});

test("an edit that is missing or ambiguous is refused", () => {
  expect(() => edit("a a", { old: "a", new: "b" })).toThrow("occurs 2 times");
  expect(() => edit("a a", { old: "b", new: "a" })).toThrow("not in the file");
});

test("bytes that are not UTF-8 survive an edit elsewhere in the file", () => {
  const edited = replaceText(Buffer.from("caf\xe9 = 1", "latin1"), { old: "1", new: "2" });
  expect(edited).toEqual(Buffer.from("caf\xe9 = 2", "latin1"));
});

test("a file that is written whole keeps its line ends", () => {
  expect(rewrite(Buffer.from("a\r\n"), "b\nc\n").toString()).toBe("b\r\nc\r\n");
  expect(rewrite(null, "b\n").toString()).toBe("b\n");
});
