// What a sandbox adds to each command. Every figure is a median.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createSandboxProviders } from "@/server/adapters/sandbox";
import { SANDBOX_KINDS, type Sandbox } from "@/server/ports/sandbox";
import { report } from "./report";

const TINY_PROJECT = `
echo '{ "scripts": { "test": "node --test a.test.js" } }' > package.json
echo 'require("node:test").test("a", () => {})' > a.test.js`;

const TARGET_MS = { bubblewrap: 20, landstrip: 35 };

async function median(runs: number, work: () => unknown): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[Math.floor(runs / 2)]);
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bench-"));
const onHost = (script: string) =>
  execSync(script, { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, CI: "true" } });
onHost(TINY_PROJECT);
report("no sandbox: npm test", await median(21, () => onHost("npm test")), "ms");

const providers = createSandboxProviders({ dataDir: folder, installDir: path.dirname(import.meta.dirname) });
for (const kind of SANDBOX_KINDS) {
  const fault = await providers[kind].probe();
  if (fault) {
    console.log(`${kind}: not measured. ${fault}`);
    continue;
  }
  const sandboxes: Sandbox[] = [];
  const options = { signal: new AbortController().signal, hostLoopback: false };
  const create = async () => sandboxes.push(await providers[kind].create(options));
  const run = async (script: string, network: boolean) => {
    const { exitCode, output } = await sandboxes[0].run({ script, network, timeoutMs: 60_000 });
    assert.equal(exitCode, 0, output);
  };
  const target = { atMost: TARGET_MS[kind] };

  report(`${kind}: create`, await median(21, create), "ms");
  report(`${kind}: true`, await median(101, () => run("true", false)), "ms", target);
  report(`${kind}: true, with network`, await median(101, () => run("true", true)), "ms", target);
  await run(TINY_PROJECT, false);
  report(`${kind}: npm test, with network`, await median(21, () => run("npm test", true)), "ms");
  for (const sandbox of sandboxes) await sandbox.destroy();
}
fs.rmSync(folder, { recursive: true });
