import fs from "node:fs";
import path from "node:path";
import { tryLock } from "fs-native-extensions";
import type { Config } from "./config";
import { messageOf, Problem } from "./errors";

const MARKER = "millwright-data";
const FILE_SYSTEMS_OWN = ["lost+found", ".DS_Store"];

/** Millwright deletes and overwrites things in its data folder, so it takes none that holds somebody's files. */
function claim(dataDir: string): void {
  fs.mkdirSync(dataDir, { recursive: true });
  const entries = fs.readdirSync(dataDir);
  if (entries.includes(MARKER)) return;
  if (entries.some((name) => !FILE_SYSTEMS_OWN.includes(name)))
    throw new Error(`${dataDir} holds other files`);
  fs.chmodSync(dataDir, 0o700);
  fs.writeFileSync(path.join(dataDir, MARKER), "This folder belongs to Millwright.\n", { flush: true });
}

/** Creates the data folder and the socket folder, which only their owner may enter. */
export function prepareDataFolder({ dataDir, socketDir }: Config): void {
  try {
    claim(dataDir);
    fs.mkdirSync(socketDir, { recursive: true, mode: 0o700 });
    fs.accessSync(dataDir, fs.constants.W_OK);
  } catch (error) {
    const advice = "Name a new or empty one with --data.";
    throw new Problem("invalid", `Cannot use the data folder: ${messageOf(error)}. ${advice}`);
  }
  const sockets = fs.lstatSync(socketDir);
  if (sockets.uid !== process.getuid?.() || !sockets.isDirectory() || sockets.mode & 0o077) {
    throw new Problem("forbidden", `${socketDir} is not private to you. Remove it, or name another --data.`);
  }
}

/**
 * Takes a lock that the kernel frees when this process ends, however it ends.
 * Returns the function that frees it sooner, or null when another process has it.
 */
export function tryLockFile(dataDir: string, name: string): (() => void) | null {
  const descriptor = fs.openSync(path.join(dataDir, name), "a+", 0o600);
  if (tryLock(descriptor)) return () => fs.closeSync(descriptor);
  fs.closeSync(descriptor);
  return null;
}
