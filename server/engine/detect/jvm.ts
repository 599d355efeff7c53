import { isTestFile } from "./paths";
import { checksOf, type Detector, type Root } from "./root";

const hasTests = (root: Root) =>
  root.paths.some((path) => /\.(java|kt|scala|groovy)$/.test(path) && isTestFile(path));

// The wrapper runs through a shell, because one committed on Windows is not executable.
function maven(root: Root) {
  const hasWrapper = root.has("mvnw") && root.has(".mvn/wrapper/maven-wrapper.properties");
  const program = `${hasWrapper ? "sh ./mvnw" : "mvn"} --batch-mode`;
  return checksOf({ build: `${program} compile`, test: hasTests(root) && `${program} test` });
}

// Never the wrapper: it downloads Gradle from a host that is no package registry.
function gradle(root: Root) {
  const program = "gradle --no-daemon --console=plain";
  return checksOf({ build: `${program} assemble`, test: hasTests(root) && `${program} test` });
}

/** Both tools fetch what they need as they go. Where a project has both, Maven is the one that counts tests. */
export const detectJvm: Detector = async (root) => {
  if (root.has("pom.xml")) return { setup: [], checks: maven(root) };
  if (!root.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")) return null;
  return { setup: [], checks: gradle(root) };
};
