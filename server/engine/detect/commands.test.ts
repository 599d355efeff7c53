import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { countPassedTests } from "../checks/test-count";
import { detectCommands } from ".";

const detect = (files) =>
  detectCommands({ paths: Object.keys(files), read: async (path) => files[path] ?? null });
const setupOf = async (files) => (await detect(files)).setup;
const checksOf = async (files) => (await detect(files)).checks.map(({ command }) => command);

/** Runs the checks of `base` on `files`, and counts the tests that passed. */
async function runChecks(base, files = base) {
  const folder = mkdtempSync(join(tmpdir(), "detect-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o755 });
  }
  const run = (command) =>
    execFileSync("sh", ["-c", `exec 2>&1; ${command}`], { cwd: folder, encoding: "utf8" });
  return countPassedTests((await checksOf(base)).map(run).join("\n"));
}

const VENV = 'PATH="$PWD/.venv/bin:$PATH"';
const PIP = ".venv/bin/python -m pip install";
const NPX = 'npx --yes --prefix "$HOME"';
const UNIT_TEST = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";

const manifest = (fields) => ({ "package.json": JSON.stringify(fields, null, 2), "a.test.js": "" });
const withScripts = (scripts) => manifest({ scripts });
const withDependency = (fields) =>
  manifest({ dependencies: { a: "1" }, scripts: { test: "ava" }, ...fields });

describe("Node", () => {
  test("a project without dependencies has no set-up, and its checks come in order", async () => {
    const files = { ...withScripts({ test: "node --test", lint: "x", build: "y" }), "yarn.lock": "" };
    expect(await detect(files)).toEqual({
      setup: [],
      checks: [
        { kind: "build", command: "npm run build" },
        { kind: "lint", command: "npm run lint" },
        { kind: "test", command: "npm test" },
      ],
    });
  });

  const berryLock = { "yarn.lock": "__metadata:\n  version: 6\n" };
  test.each([
    [{}, {}, "npm", "install --no-package-lock --no-audit --no-fund"],
    [{}, { "package-lock.json": "" }, "npm", "ci --no-audit --no-fund"],
    [{}, { "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, `${NPX} pnpm@8`, "install --frozen-lockfile"],
    [{ packageManager: "pnpm@9.1.0+sha512.ab" }, {}, `${NPX} pnpm@9.1.0`, "install --no-lockfile"],
    [{ packageManager: "pnpm@$(id)" }, {}, `${NPX} pnpm@10`, "install --no-lockfile"],
    [{ devEngines: { packageManager: { name: "pnpm" } } }, {}, `${NPX} pnpm@10`, "install --no-lockfile"],
    [{}, { "yarn.lock": "", "package-lock.json": "" }, `${NPX} yarn@1`, "install --frozen-lockfile"],
    [{}, berryLock, `${NPX} @yarnpkg/cli-dist@3`, "install --immutable"],
    [{}, { ...berryLock, ".yarnrc.yml": "yarnPath: y.cjs" }, `${NPX} yarn@1`, "install --immutable"],
    [{ packageManager: "yarn@4.5.0" }, {}, "npm", "install --no-package-lock --no-audit --no-fund"],
  ])("%j with %j runs %s", async (fields, files, program, install) => {
    expect(await detect({ ...withDependency(fields), ...files })).toEqual({
      setup: [`${program} ${install}`],
      checks: [{ kind: "test", command: `${program} test` }],
    });
  });

  test.each([
    { test: 'echo "Error: no test specified" && exit 1' },
    { test: "echo 'later; maybe' >&2; exit 0" },
    { test: "true" },
    { test: " " },
    { test: 7 },
    { test: "npm run unit", unit: "echo ok" },
    { test: "npm test" },
    { test: "npm run unit", unit: "jest --watch" },
    { test: "nodemon --exec mocha" },
    { build: "tsc -w" },
    { lint: "eslint --fix ." },
    { lint: "prettier -w ." },
    { lint: "npm run style -- --fix", style: "eslint ." },
    { lint: "run-s lint:*", "lint:js": "eslint .", "lint:css": "prettier --write ." },
  ])("%j is no check", async (scripts) => {
    expect(await checksOf(withScripts(scripts))).toEqual([]);
  });

  test.each([
    [{ test: "echo start && node t.js" }, "npm test"],
    [{ test: "jest -w 2 --watchAll=false --watchman" }, "npm test"],
    [{ test: "tsc && jest --watchAll --coverage" }, "npm exec --call 'tsc && jest --coverage'"],
    [{ test: "mocha -w" }, "npm exec --call mocha"],
    [{ test: "vitest watch" }, "npm exec --call 'vitest run'"],
    [{ test: "ng test" }, "npm exec --call 'ng test --watch=false'"],
    [{ test: "jest --watch", "test:ci": "jest" }, "npm run test:ci"],
    [{ lint: "eslint --fix-dry-run ." }, "npm run lint"],
    [{ lint: "biome check --write", "lint:check": "biome check" }, "npm run lint:check"],
  ])("%j gives %s", async (scripts, command) => {
    expect(await checksOf(withScripts(scripts))).toEqual([command]);
  });

  test("a runner that fails without tests is no check until there is one", async () => {
    expect(await checksOf({ "package.json": '{"scripts":{"test":"jest"}}' })).toEqual([]);
  });

  test.each(["{", "", "null", "[]"])("the broken manifest %j is left for npm to explain", async (text) => {
    expect(await checksOf({ "package.json": text })).toEqual(["npm test"]);
  });
});

describe("Python", () => {
  test("unittest finds each test once, wherever it lives", async () => {
    const files = {
      "test_root.py": UNIT_TEST,
      "src/lib.py": "",
      "src/app/__init__.py": "",
      "src/app/test_inside.py": UNIT_TEST,
      "tests/test_a.py": `import lib\n${UNIT_TEST}`,
      "tests/it's $(here)/b_test.py": UNIT_TEST,
      "tests/fixtures/test_data.py": "raise SystemExit(1)",
    };
    expect(await setupOf(files)).toEqual([]);
    expect(await runChecks(files)).toBe(4);
  });

  test("the base's check uses the environment of a change's first dependency", async () => {
    const python = "#!/bin/sh\nprintf 'Ran 7 tests in 0.1s\\n\\nOK\\n'";
    expect(await runChecks({ "test_a.py": UNIT_TEST }, { ".venv/bin/python3": python })).toBe(7);
  });

  test("a package without dependencies has no set-up, and without tests no check", async () => {
    const files = {
      "pyproject.toml": '[build-system]\nrequires = ["setuptools"]\n[tool.ruff]\n[tool.pytest.ini_options]',
      "setup.py": "setup(install_requires=[])",
      "requirements.txt": "# none yet\n",
    };
    expect(await detect(files)).toEqual({ setup: [], checks: [] });
  });

  const PYPROJECT = `[project]
dependencies = ["attrs>=23"]
optional-dependencies = { test = ["Pytest>=8"], docs = ["sphinx"] }
[dependency-groups]
dev = [{ include-group = "style" }]
style = ["ruff", { include-group = "dev" }]
[tool.ruff]
`;
  const project = { "pyproject.toml": PYPROJECT, "tests/test_a.py": UNIT_TEST };

  test("an application's requirements are installed by name", async () => {
    expect(await setupOf(project)).toEqual(["python3 -m venv .venv", `${PIP} 'attrs>=23' 'Pytest>=8' ruff`]);
    expect(await checksOf(project)).toEqual([`${VENV} ruff check --no-fix`, `${VENV} python3 -m pytest`]);
  });

  test.each([
    [{ ...project, "setup.py": "" }, `${PIP} -e '.[test]' ruff`],
    [{ "setup.py": "setup(extras_require={'tests': ['mock']})" }, `${PIP} -e '.[tests]'`],
    [{ "requirements-dev.txt": "mock" }, `${PIP} -r requirements-dev.txt`],
    [{ "pyproject.toml": "[project" }, `${PIP} -e .`],
    [{ ...project, "uv.lock": "" }, "uv sync --locked --extra test --group dev"],
    [{ ...project, "poetry.lock": "" }, "poetry install --no-interaction --extras test --with dev"],
    [
      { "pyproject.toml": '[tool.poetry.dependencies]\nattrs = "*"' },
      "--no-interaction && rm -f poetry.lock",
    ],
    [{ "requirements.txt": "attrs", "test_a.py": "def test_a(): pass" }, `${PIP} pytest`],
    [{ "test_a.py": "def test_a(): pass" }, `${PIP} pytest; }`],
  ])("set-up %# ends with the install", async (files, ending) => {
    expect((await setupOf(files)).at(-1).slice(-ending.length)).toBe(ending);
  });

  test("a linter must be both configured and declared", async () => {
    expect(await checksOf({ "requirements.txt": "flake8\nruff" })).toEqual([]);
    expect(await checksOf({ "requirements.txt": "flake8-bugbear", ".flake8": "", "ruff.toml": "" })).toEqual(
      [],
    );
    expect(await checksOf({ "requirements.txt": "flake8==7", "tox.ini": "[flake8]" })).toEqual([
      expect.stringContaining("-exec flake8"),
    ]);
  });

  test("the tests of other projects and of tools are not the root's", async () => {
    const files = {
      "api/pyproject.toml": "",
      "api/tests/test_a.py": UNIT_TEST,
      "tools/test_b.py": UNIT_TEST,
    };
    expect(await checksOf(files)).toEqual([]);
  });
});

const GO_BUILD = "go build -o /dev/null ./...";
const GRADLE = "gradle --no-daemon --console=plain";
const PROJECTS = [
  ["Go without tests of its own", { "go.mod": "", "a/go.mod": "", "a/a_test.go": "" }, [], [GO_BUILD]],
  [
    "Go",
    { "go.mod": "module m\nrequire a v1.0.0\n", "go.sum": "", "a_test.go": "" },
    ["go mod download"],
    [GO_BUILD, "go test -v ./..."],
  ],
  ["Cargo", { "Cargo.toml": '[dependencies]\na = "1"' }, [], ["cargo build", "cargo test"]],
  [
    "a locked Cargo workspace",
    { "Cargo.toml": "[workspace]\n", "Cargo.lock": '[[package]]\nsource = "registry+a"\n' },
    ["cargo fetch --locked"],
    ["cargo build --workspace --locked", "cargo test --workspace --locked"],
  ],
  ["Maven without tests", { "pom.xml": "", mvnw: "" }, [], ["mvn --batch-mode compile"]],
  [
    "Maven's wrapper",
    { "pom.xml": "", mvnw: "", ".mvn/wrapper/maven-wrapper.properties": "", "src/test/java/A.java": "" },
    [],
    ["sh ./mvnw --batch-mode compile", "sh ./mvnw --batch-mode test"],
  ],
  [
    "the installed Gradle, even beside a wrapper",
    { "build.gradle.kts": "", gradlew: "", "gradle/wrapper/gradle-wrapper.jar": "", "a/src/test/A.kt": "" },
    [],
    [`${GRADLE} assemble`, `${GRADLE} test`],
  ],
  [
    "a solution",
    { "My App.sln": '"t\\A.Tests.csproj"', "t/A.Tests.csproj": "", "t/packages.lock.json": "" },
    ["dotnet restore 'My App.sln' --locked-mode"],
    ["dotnet build 'My App.sln'", "dotnet test 'My App.sln'"],
  ],
  [
    "a .NET project with tests beside it",
    { "-A.csproj": "", "t/ATests.csproj": "", "u/Contests.csproj": "" },
    [],
    ["dotnet build ./-A.csproj", "dotnet test t/ATests.csproj"],
  ],
  [
    "make",
    { Makefile: "all: app\ncheck: \\\n  app\n\t./app\nlint: ; cc -Wall a.c\n" },
    [],
    ["make all", "make lint", "make check"],
  ],
  [
    "make's targets that are no checks",
    { Makefile: "build := x\ntest: A = 1\ntest: note\nnote:\n\t@echo later\nlint:\n\tclang-tidy a.c\n" },
    [],
    [],
  ],
  [
    "make beside a language with tests",
    { "go.mod": "", "a_test.go": "", Makefile: "test lint:\n\t./run\n" },
    [],
    [GO_BUILD, "go test -v ./..."],
  ],
  [
    "make beside a language without",
    { ...withScripts({ build: "tsc" }), Makefile: "test build:\n\t./run\n" },
    [],
    ["npm run build", "make test"],
  ],
  [
    "make with test scripts in Python",
    { Makefile: "test: app\n", "test_a.py": "" },
    [],
    [`${VENV} make test`],
  ],
  [
    "two ecosystems",
    { ...withScripts({ test: "ava", lint: "x" }), "go.mod": "", "test_a.py": UNIT_TEST },
    [],
    [GO_BUILD, "npm run lint", "npm test", `${VENV} python3 -m unittest discover`],
  ],
];

test.each(PROJECTS)("%s, also as saved on Windows", async (_, files, setup, checks) => {
  expect(await setupOf(files)).toEqual(setup);
  expect(await checksOf(files)).toEqual(checks);
  const saved = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  expect(await detect(Object.fromEntries(saved))).toEqual(await detect(files));
});

test("make runs the tests beside a folder called test", async () => {
  expect(await runChecks({ Makefile: "test:\n\tsh test/a.sh\n", "test/a.sh": "echo 1..1; echo ok 1" })).toBe(
    1,
  );
});

test("a manifest's fields may hold anything", async () => {
  const keys = ["scripts", "dependencies", "workspaces", "packageManager", "devEngines"];
  const fields = fc.dictionary(fc.constantFrom(...keys), fc.jsonValue());
  const tomlKey = fc.constantFrom(
    "project",
    "project.dependencies",
    "tool",
    "tool.poetry.group.dev",
    "tool.uv",
  );
  const tomlValue = fc.constantFrom("1", '"a"', "[1]", "{}", "[{}]", "2020-01-01", "[");
  const property = fc.asyncProperty(fields, tomlKey, tomlValue, async (json, key, value) => {
    const files = { ...manifest(json), "pyproject.toml": `${key} = ${value}`, "test_a.py": UNIT_TEST };
    expect(await checksOf(files)).toContain(`${VENV} python3 -m unittest discover`);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a large tree is judged by a few of its files", async () => {
  const paths = ["package.json", ...Array.from({ length: 100_000 }, (_, index) => `tests/test_${index}.py`)];
  const reads = new Set();
  const read = async (path) => {
    reads.add(path);
    return path === "package.json" ? "{}" : UNIT_TEST;
  };
  expect((await detectCommands({ paths, read })).checks).toHaveLength(1);
  expect(reads.size).toBeLessThan(20);
});
