import { quote } from "shlex";
import { z } from "zod";
import { npm, packageManagerOf } from "./node-manager";
import { Scripts } from "./node-scripts";
import { isTestFile } from "./paths";
import { checksOf, type Detector, type Root } from "./root";

const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  scripts: table,
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  peerDependencies: table,
  workspaces: z.unknown().optional(),
  packageManager: z.string().catch(""),
  devEngines: z
    .object({ packageManager: z.object({ name: z.string() }) })
    .nullable()
    .catch(null),
});

const FAILS_WITHOUT_TESTS = /^(jest|vitest|mocha|ava|jasmine|react-scripts)$/;

function needsInstall(root: Root, manifest: z.infer<typeof manifestSchema>): boolean {
  const { dependencies, devDependencies, optionalDependencies, peerDependencies, workspaces } = manifest;
  const names = Object.keys({
    ...dependencies,
    ...devDependencies,
    ...optionalDependencies,
    ...peerDependencies,
  });
  return names.length > 0 || Boolean(workspaces) || root.has("pnpm-workspace.yaml");
}

function testCommand(root: Root, scripts: Scripts, program: string): string | null {
  if (!scripts.doesWork("test")) return null;
  if (scripts.runs("test", FAILS_WITHOUT_TESTS) && !root.paths.some(isTestFile)) return null;
  if (scripts.ends("test")) return `${program} test`;

  const single = ["test:ci", "test:run", "test:once"].find(
    (name) => scripts.doesWork(name) && scripts.ends(name),
  );
  if (single) return `${program} run ${single}`;
  const script = scripts.withoutWatching("test");
  return script && `npm exec --call ${quote(script)}`;
}

export const detectNode: Detector = async (root) => {
  if (!root.has("package.json")) return null;
  const parsed = await root.manifest("package.json");
  // npm's own message says what is wrong with the file, and where.
  if (!parsed) return { setup: [npm(root).install], checks: checksOf({ test: "npm test" }) };

  const manifest = manifestSchema.parse(parsed);
  const named = manifest.packageManager || (manifest.devEngines?.packageManager.name ?? "");
  const manager = needsInstall(root, manifest) ? await packageManagerOf(root, named) : null;
  const program = manager?.program ?? "npm";
  const scripts = new Scripts(manifest.scripts);
  const isCheck = (name: string) => scripts.doesWork(name) && scripts.ends(name);
  const lint = ["lint", "lint:check", "lint:ci"].find(
    (name) => isCheck(name) && !scripts.rewritesFiles(name),
  );
  return {
    setup: manager ? [manager.install] : [],
    checks: checksOf({
      build: isCheck("build") && `${program} run build`,
      lint: lint && `${program} run ${lint}`,
      test: testCommand(root, scripts, program),
    }),
  };
};
