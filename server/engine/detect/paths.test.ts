import { expect, test } from "vitest";
import { isEmptyProject, isTestFile } from ".";

test.each([
  "test.js",
  "src/a.test.tsx",
  "src/__tests__/a.js",
  "test_a.py",
  "app/tests.py",
  "a_test.go",
  "tests/a.rs",
  "src/test/java/A.java",
  "src/ATest.kt",
  "App.UnitTests/A.cs",
  "spec/a_spec.rb",
  "test/run.sh",
])("%s is a test file", (path) => {
  expect(isTestFile(path)).toBe(true);
});

test.each([
  "src/latest.js",
  "contest/a.py",
  "src/Contest.java",
  "tests/.gitkeep",
  "tests/README.md",
  "tests/__init__.py",
  "tests/conftest.py",
  "test/fixtures/a.js",
  "tsconfig.test.json",
  "node_modules/a/test.js",
])("%s is no test file", (path) => {
  expect(isTestFile(path)).toBe(false);
});

test("a project is empty with only the files that it is started with", () => {
  expect(isEmptyProject([])).toBe(true);
  const documents = [
    "README.md",
    "README.zh-CN.md",
    "readme",
    "LICENSE-APACHE-2.0",
    "Licence.txt",
    "AGENTS.md",
  ];
  expect(isEmptyProject([...documents, "CLAUDE.md", ".gitignore", ".editorconfig"])).toBe(true);
});

test.each(["license.py", "readme.js", "readme-tool/a.md", "docs/README.md", "security.go", "package.json"])(
  "a project with %s is not empty",
  (path) => {
    expect(isEmptyProject(["README.md", path])).toBe(false);
  },
);
