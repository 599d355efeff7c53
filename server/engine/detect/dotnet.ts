import { posix } from "node:path";
import { isOwnCode } from "./paths";
import { checksOf, type Detector, type Root } from "./root";
import { pathArgument } from "./shell";

const SOLUTION = /\.slnx?$/;
const PROJECT = /\.(cs|fs|vb)proj$/;
const TEST_PROJECT_NAME = /(^|[._-])(tests?|specs?)[._-]|(Tests?|Specs?)[._-]/;
const TEST_FRAMEWORK = /"(Microsoft\.NET\.Test\.Sdk|xunit|NUnit|MSTest|TUnit)\b/i;

/** Where there are several, the shortest name tends to be the whole product, and longer ones its parts. */
function mainFile(root: Root, kind: RegExp): string | undefined {
  const files = root.paths.filter((path) => !path.includes("/") && kind.test(path));
  return files.sort((a, b) => a.length - b.length)[0];
}

/** `dotnet test` succeeds in silence on what holds no test project, so it is given only what does. */
async function testTargets(root: Root, main: string): Promise<string[]> {
  const text = await root.text(main);
  const projects = root.paths.filter(
    (path) => PROJECT.test(path) && TEST_PROJECT_NAME.test(posix.basename(path)) && isOwnCode(path),
  );
  const mainHasTests = SOLUTION.test(main)
    ? projects.some((path) => text.includes(posix.basename(path)))
    : TEST_FRAMEWORK.test(text);
  return mainHasTests ? [main] : projects;
}

export const detectDotnet: Detector = async (root) => {
  const main = mainFile(root, SOLUTION) ?? mainFile(root, PROJECT);
  if (!main) return null;
  // A build restores packages by itself, but does not hold them to the lockfiles.
  const isLocked = root.paths.some((path) => posix.basename(path) === "packages.lock.json");
  const targets = await testTargets(root, main);
  return {
    setup: isLocked ? [`dotnet restore ${pathArgument(main)} --locked-mode`] : [],
    checks: checksOf({
      build: `dotnet build ${pathArgument(main)}`,
      test: targets.map((target) => `dotnet test ${pathArgument(target)}`).join(" && "),
    }),
  };
};
