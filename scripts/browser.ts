import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "@playwright/test";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

const succeeds = (command: string, args: string[]) =>
  spawnSync(command, args, {
    stdio: ["ignore", 2, 2],
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  }).status === 0;

/** A file may be there and not start, as Ubuntu's stub for the snap does. */
const starts = (file: string) => fs.existsSync(file) && spawnSync(file, ["--version"]).status === 0;

function onPath(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(starts);
}

function fromPlaywright(): string | undefined {
  const file = chromium.executablePath();
  if (!starts(file)) succeeds("playwright", ["install", "chromium", "--no-shell"]);
  return starts(file) ? file : undefined;
}

function fromDebian(): string | undefined {
  if (process.getuid?.() !== 0) return undefined;
  succeeds("apt-get", ["update", "-qq"]);
  succeeds("apt-get", ["install", "-y", "-qq", "--no-install-recommends", "chromium", "fonts-liberation"]);
  return onPath();
}

/** Finds a browser for the tests, and installs one if there is none. */
export function provideBrowser(): string {
  const browser = onPath() ?? fromPlaywright() ?? fromDebian();
  if (browser) return browser;
  console.error(
    "No browser was found, and none could be installed. Install Chromium or Chrome, and put it on PATH.",
  );
  process.exit(1);
}
