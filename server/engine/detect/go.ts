import { isInside, subfoldersOf } from "./paths";
import { checksOf, type Detector } from "./root";

const SKIPPED_BY_GO = /(^|\/)(vendor\/|testdata\/|[._])/;

export const detectGo: Detector = async (root) => {
  if (!root.has("go.mod")) return null;
  const otherModules = subfoldersOf(root.paths.filter((path) => path.endsWith("/go.mod")));
  const isTest = (path: string) =>
    path.endsWith("_test.go") && !SKIPPED_BY_GO.test(path) && !isInside(path, otherModules);
  const requires = /^\s?require\b/m.test(await root.text("go.mod"));
  const downloads = requires && root.has("go.sum") && !root.has("vendor/modules.txt");
  return {
    setup: downloads ? ["go mod download"] : [],
    checks: checksOf({
      // Without -o, a module with one main package gets its program written into the tree.
      build: "go build -o /dev/null ./...",
      test: root.paths.some(isTest) && "go test -v ./...",
    }),
  };
};
