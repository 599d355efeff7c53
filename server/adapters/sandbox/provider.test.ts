import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { createSandboxProviders } from ".";
import { adviseOnBubblewrap } from "./bubblewrap/advice";
import { freshHost, INSTALL_DIR, sandboxFolders, writeFiles } from "./contract/harness";

test("making the providers touches nothing", () => {
  const { dataDir } = freshHost();
  createSandboxProviders({ dataDir, installDir: INSTALL_DIR });
  expect(fs.existsSync(dataDir)).toBe(false);
});

test.runIf(process.platform === "linux")("a launcher that fails is quoted, and runs nothing", async () => {
  const { home, dataDir } = freshHost();
  writeFiles(home, { "bin/bwrap": "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1" });
  vi.stubEnv("PATH", `${path.join(home, "bin")}:${process.env.PATH}`);
  const { bubblewrap } = createSandboxProviders({ dataDir, installDir: INSTALL_DIR });
  expect(await bubblewrap.probe()).toMatch(/^The sandbox did not start: bwrap: No permissions\. \w+/);
  expect(sandboxFolders(dataDir)).toEqual([]);
});

test.for([
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "/etc/apparmor.d/bwrap"],
  ["kernel.unprivileged_userns_clone", "0", "sysctl kernel.unprivileged_userns_clone=1"],
  ["user.max_user_namespaces", "0", "sysctl user.max_user_namespaces="],
])("the advice follows from %s", ([name, value, advice]) => {
  const setting = (asked) => (asked === name ? value : undefined);
  expect(adviseOnBubblewrap("bwrap: Permission denied", setting)).toContain(advice);
});
