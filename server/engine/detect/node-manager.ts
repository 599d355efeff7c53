import type { Root } from "./root";

export interface PackageManager {
  /** The start of a command line that runs it. */
  program: string;
  install: string;
}

/**
 * npx keeps the tool under $HOME, takes it from the configured registry, and puts it on the PATH of
 * scripts that call it by name. Corepack would need a writable toolchain for that. The prefix hides
 * the project from npx, which refuses to run where `devEngines` names another package manager.
 */
const fetched = (tool: string, version: string) => `npx --yes --prefix "$HOME" ${tool}@${version}`;

export function npm(root: Root): PackageManager {
  const install = root.has("package-lock.json", "npm-shrinkwrap.json") ? "ci" : "install --no-package-lock";
  return { program: "npm", install: `npm ${install} --no-audit --no-fund` };
}

async function pnpm(root: Root, pinned?: string): Promise<PackageManager> {
  const format = /^lockfileVersion: ['"]?(\d+)/m.exec(await root.text("pnpm-lock.yaml"))?.[1];
  const writerOfFormat: Record<string, string> = { 5: "7", 6: "8" };
  const program = fetched("pnpm", pinned ?? writerOfFormat[format ?? ""] ?? "10");
  const mode = root.has("pnpm-lock.yaml") ? "--frozen-lockfile" : "--no-lockfile";
  return { program, install: `${program} install ${mode}` };
}

async function yarnOfLockfile(root: Root): Promise<string> {
  const format = /^__metadata:\n +version: (\d+)/m.exec(await root.text("yarn.lock"))?.[1];
  if (!format) return "1";
  if (Number(format) <= 4) return "2";
  return Number(format) <= 6 ? "3" : "4";
}

async function yarn(root: Root, pinned?: string): Promise<PackageManager> {
  const version = pinned ?? (await yarnOfLockfile(root));
  if (Number.parseInt(version, 10) < 2) {
    const program = fetched("yarn", version);
    const mode = root.has("yarn.lock") ? "--frozen-lockfile" : "--no-lockfile";
    return { program, install: `${program} install ${mode}` };
  }
  // Yarn 2 and later cannot work without writing a lockfile.
  if (!root.has("yarn.lock")) return npm(root);
  // Yarn 1 hands over to the release that a project has checked in.
  const isCheckedIn = /^yarnPath:/m.test(await root.text(".yarnrc.yml"));
  const program = isCheckedIn ? fetched("yarn", "1") : fetched("@yarnpkg/cli-dist", version);
  return { program, install: `${program} install --immutable` };
}

/** `named` is as in `pnpm@9.1.0`. A stray package-lock.json loses to the other lockfiles. */
export async function packageManagerOf(root: Root, named: string): Promise<PackageManager> {
  const [, name, version] = /^(npm|pnpm|yarn)(?:@(\d+(?:\.\d+){0,2}(?:-[\w.]+)?))?/.exec(named) ?? [];
  if (name === "npm") return npm(root);
  if (name === "pnpm") return pnpm(root, version);
  if (name === "yarn") return yarn(root, version);
  if (root.has("pnpm-lock.yaml", "pnpm-workspace.yaml")) return pnpm(root);
  return root.has("yarn.lock") ? yarn(root) : npm(root);
}
