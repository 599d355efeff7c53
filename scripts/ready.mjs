// Installs and builds whatever is missing or out of date. It runs before anything is installed, so it imports only Node.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const SOURCES = ["app", "cli", "components", "prisma", "public", "scripts", "server"];
const SETTINGS = ["package-lock.json", "next.config.ts", "postcss.config.mjs", "tsconfig.json"];

process.chdir(path.join(import.meta.dirname, ".."));

/** @param {string[]} files */
function fingerprint(files) {
  const hash = createHash("sha256").update(process.versions.modules);
  for (const file of files) hash.update(file).update(fs.readFileSync(file));
  return hash.digest("hex");
}

function sourceFiles() {
  return SOURCES.filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.name.endsWith(".test.ts"))
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => !file.startsWith("server/generated/"))
    .sort();
}

/**
 * Runs the commands unless they last succeeded on the same inputs.
 * @param {{ title: string, stamp: string, inputs: string[], commands: string[] }} step
 */
function refresh({ title, stamp, inputs, commands }) {
  const current = fingerprint(inputs);
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === current) return;
  console.error(`${title}…`);
  fs.rmSync(stamp, { force: true });

  const PATH = [path.resolve("node_modules/.bin"), process.env.PATH].join(path.delimiter);
  const env = { ...process.env, PATH, NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };
  for (const command of commands) {
    const result = spawnSync(command, { shell: true, env, encoding: "utf8", maxBuffer: 1 << 28 });
    if (result.status === 0) continue;
    console.error(`${result.stdout}${result.stderr}\n\`${command}\` failed. Its output is above.`);
    process.exit(1);
  }
  fs.writeFileSync(stamp, current);
}

refresh({
  title: "Installing packages",
  stamp: "node_modules/.installed",
  inputs: ["package-lock.json"],
  // Every binary that is needed ships inside its package, so no install script has to run.
  commands: ["npm ci --include=dev --ignore-scripts"],
});
refresh({
  title: "Building",
  stamp: "dist/.built",
  inputs: [...SETTINGS, ...sourceFiles()],
  commands: ["rm -rf dist/chunks", "prisma generate", "tsx scripts/build-server.ts", "next build"],
});
