import { spawnSync } from "node:child_process";
import { provideBrowser } from "./browser";

const env = {
  ...process.env,
  MILLWRIGHT_TEST_BROWSER: process.env.MILLWRIGHT_TEST_BROWSER ?? provideBrowser(),
};

// Both suites run whatever the first one says, so that one run shows every failure.
const results = ["playwright test", "vitest run"].map((command) =>
  spawnSync(command, { shell: true, stdio: "inherit", env }),
);
process.exitCode = results.every((result) => result.status === 0) ? 0 : 1;
