import { posix } from "node:path";
import { isInside, isManifest, isOwnCode, subfoldersOf } from "./paths";
import { hasPythonManifest, type PythonProject, readPythonProject } from "./python-project";
import { type Installer, installerOf, installs, setupCommands } from "./python-setup";
import { checksOf, type Detector, type Root } from "./root";
import { pathArgument } from "./shell";

/** A check of the base must find the environment that a change's first dependency brings. */
export const WITH_VENV = 'PATH="$PWD/.venv/bin:$PATH"';

const SAMPLED_TESTS = 8;
const TEST_MODULE = /(^|\/)(test_[^/]*|test[A-Z][^/]*|tests?|[^/]*_test)\.py$/;
const PYTEST_STYLE = /^(import pytest|from pytest\b|(async )?def test|class Test\w*(\(\))?:)/m;

/** The folder that discovery must start from, since it descends only into packages. */
function startFolder(root: Root, path: string): string {
  let folder = posix.dirname(path);
  while (folder !== "." && root.has(`${folder}/__init__.py`)) folder = posix.dirname(folder);
  return folder;
}

function testModules(root: Root, project: PythonProject): string[] {
  const modules = root.paths.filter(
    (path) => path.endsWith(".py") && TEST_MODULE.test(path) && isOwnCode(path),
  );
  if (modules.length === 0 || project.tool.uv.workspace) return modules;
  const otherProjects = subfoldersOf(
    root.paths.filter((path) => isManifest(path) && !/^tests?\//.test(path)),
  );
  const own = modules.filter((path) => !isInside(path, otherProjects));
  if (hasPythonManifest(root)) return own;
  // Without a manifest, a test in some corner is more likely a tool's than the project's.
  return own.filter((path) => /^(\.$|(tests?|src)(\/|$))/.test(startFolder(root, path)));
}

async function hasSection(root: Root, heading: RegExp): Promise<boolean> {
  const texts = await Promise.all([root.text("setup.cfg"), root.text("tox.ini")]);
  return texts.some((text) => heading.test(text));
}

async function wantsPytest(root: Root, project: PythonProject, modules: string[]): Promise<boolean> {
  if (project.tool.pytest) return true;
  if (root.has("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py", "test/conftest.py"))
    return true;
  if (await hasSection(root, /^\[(tool:)?pytest\]/m)) return true;
  const samples = await Promise.all(modules.slice(0, SAMPLED_TESTS).map((path) => root.text(path)));
  return samples.some((text) => PYTEST_STYLE.test(text));
}

function unittestRuns(root: Root, modules: string[]): string[] {
  if (root.has("manage.py")) return ["python3 manage.py test"];
  const runs = modules.map((path) => {
    const folder = startFolder(root, path);
    const start = folder === "." ? "" : ` -s ${pathArgument(folder)}`;
    const pattern = posix.basename(path).startsWith("test") ? "" : " -p '*_test.py'";
    return `python3 -m unittest discover${start}${pattern}`;
  });
  return [...new Set(runs)];
}

async function lintCommand(root: Root, project: PythonProject, installer: Installer | null) {
  if (installs(installer, "ruff") && (project.tool.ruff || root.has("ruff.toml", ".ruff.toml"))) {
    return `${WITH_VENV} ruff check --no-fix`;
  }
  if (installs(installer, "flake8") && (root.has(".flake8") || (await hasSection(root, /^\[flake8\]/m)))) {
    // flake8 would go through .venv, and its options for exclusions replace the project's own.
    const visible = "find . -maxdepth 1 ! -name '.*' \\( -type d -o -name '*.py' \\)";
    return `${WITH_VENV} ${visible} -exec flake8 {} +`;
  }
  return null;
}

export const detectPython: Detector = async (root) => {
  const project = await readPythonProject(root);
  const modules = testModules(root, project);
  if (modules.length === 0 && !hasPythonManifest(root)) return null;

  const installer = installerOf(root, project);
  const usesPytest =
    modules.length > 0 && (installs(installer, "pytest") || (await wantsPytest(root, project, modules)));
  const hasSrcLayout = root.paths.some((path) => /^src\/(?!__init__\.py$).*\.py$/.test(path));
  const environment = hasSrcLayout ? `${WITH_VENV} PYTHONPATH="$PWD/src"` : WITH_VENV;
  const runs = usesPytest ? ["python3 -m pytest"] : unittestRuns(root, modules);
  return {
    setup: setupCommands(installer, usesPytest),
    checks: checksOf({
      lint: await lintCommand(root, project, installer),
      test: modules.length > 0 && runs.map((run) => `${environment} ${run}`).join(" && "),
    }),
  };
};
