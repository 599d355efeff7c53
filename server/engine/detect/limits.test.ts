import { expect, test } from "vitest";
import { findLimits } from ".";

const limitsOf = (files) =>
  findLimits({ paths: Object.keys(files), read: async (path) => files[path] ?? null });

test.each([
  [{ ".gitmodules": '[submodule "a"]\r\n\tpath = a' }, "has submodules"],
  [{ "art/.gitattributes": "*.psd filter=lfs diff=lfs -text" }, "uses Git LFS"],
  [{ "package.json": '{"a": 1,}' }, "package.json cannot be parsed"],
  [{ "pyproject.toml": "[project" }, "pyproject.toml cannot be parsed"],
  [{ "api/go.mod": "", "web/package.json": "{}" }, "subfolders (api, web)"],
  [{ "package.json": '{"workspaces":["web"]}', "web/package.json": "{}" }, "subfolders (web)"],
])("%j has a limit", async (files, words) => {
  expect(await limitsOf(files)).toEqual([expect.stringContaining(words)]);
});

test.each([
  {},
  { ".gitmodules": "", ".gitattributes": "# *.psd filter=lfs\n*.png -filter" },
  { "package.json": "\uFEFF{\r\n}", "pyproject.toml": "\uFEFF[project]\r\n" },
  { "go.mod": "", "web/package.json": "{}" },
  { "docs/requirements.txt": "", "test/fixtures/a/package.json": "{" },
])("%j has none", async (files) => {
  expect(await limitsOf(files)).toEqual([]);
});
