import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const isWithin = (file: string, folder: string): boolean =>
  file === folder || file.startsWith(folder === "/" ? folder : `${folder}/`);

/** Null for what does not exist, or lies where we may not look. */
export function realPath(file: string): string | null {
  return fs.existsSync(file) ? fs.realpathSync.native(file) : null;
}

function isFile(file: string, access: number): boolean {
  if (!fs.existsSync(file)) return false;
  try {
    fs.accessSync(file, access);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export function readIfPresent(file: string): string | null {
  return isFile(file, fs.constants.R_OK) ? fs.readFileSync(file, "utf8") : null;
}

export function listIfPresent(folder: string): string[] {
  try {
    return fs.readdirSync(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}

export const inHome = (...parts: string[]): string => path.join(os.homedir(), ...parts);

export const inConfigHome = (...parts: string[]): string =>
  path.join(process.env.XDG_CONFIG_HOME || inHome(".config"), ...parts);

export const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"];

export function hostPath(): string[] {
  const entries = [...(process.env.PATH ?? "").split(":"), ...SYSTEM_PATH];
  return [...new Set(entries.filter(path.isAbsolute).map((entry) => path.resolve(entry)))];
}

export function findProgram(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => path.join(folder, name)).find((file) => isFile(file, fs.constants.X_OK));
}

/** The folder above the `bin` that holds a program. */
export const prefixOf = (program: string): string => path.dirname(path.dirname(program));

const COMMON_FOLDER = /^\/(private\/)?(etc|opt|tmp|var|usr|root|(home|Users)(\/[^/]+)?)$|\/\.local$/;

/** A folder that holds all sorts of things, like a home, ~/.local or /opt. No tool or setting opens it whole. */
export function isCommonFolder(folder: string): boolean {
  const real = realPath(folder) ?? folder;
  return COMMON_FOLDER.test(real) || isWithin(realPath(os.homedir()) ?? os.homedir(), real);
}
