import { posix } from "node:path";
import { detectCommands } from "./commands";
import { isManifest, isOwnCode, subfoldersOf } from "./paths";
import { type FileTree, Root } from "./root";

const MAX_ATTRIBUTE_FILES = 20;
const MAX_NAMED_FOLDERS = 5;

async function submodules(root: Root): Promise<string | null> {
  if (!/^[ \t]*\[submodule\b/m.test(await root.text(".gitmodules"))) return null;
  return (
    "This repository has submodules. They are not checked out in sandboxes, so agents cannot read them and " +
    "checks that need them fail. Install that code from a package registry, or set checks that do without it."
  );
}

async function largeFiles(root: Root): Promise<string | null> {
  const files = root.paths.filter((path) => posix.basename(path) === ".gitattributes");
  const nearest = files.sort((a, b) => a.length - b.length).slice(0, MAX_ATTRIBUTE_FILES);
  const lines = (await Promise.all(nearest.map((path) => root.text(path)))).flatMap((text) =>
    text.split("\n"),
  );
  if (!lines.some((line) => !line.trimStart().startsWith("#") && /\sfilter=lfs(?!\S)/.test(line)))
    return null;
  return (
    "This repository uses Git LFS. Those files stay pointers in sandboxes, so checks that read them fail. " +
    "Commit the files that checks need without LFS, or set checks that do without them."
  );
}

async function brokenManifest(root: Root, path: string): Promise<string | null> {
  if (await root.manifest(path)) return null;
  return `${path} cannot be parsed, so its commands are unknown and set-up fails. Correct the file, or make that the first task.`;
}

async function projectsInSubfolders(root: Root, files: FileTree): Promise<string | null> {
  const folders = [...subfoldersOf(root.paths.filter((path) => isManifest(path) && isOwnCode(path)))];
  if (folders.length === 0 || (await detectCommands(files)).checks.length > 0) return null;
  const named = folders.slice(0, MAX_NAMED_FOLDERS).join(", ");
  const more = folders.length > MAX_NAMED_FOLDERS ? ` and ${folders.length - MAX_NAMED_FOLDERS} more` : "";
  return (
    `This repository has projects in subfolders (${named}${more}) but no checks at its root, so every change ` +
    "waits for a person as unverified. Set the set-up and check commands by hand, each starting with `cd FOLDER &&`."
  );
}

/** What a person should know about a repository before anything is spent on it. */
export async function findLimits(files: FileTree): Promise<string[]> {
  const root = new Root(files);
  const limits = await Promise.all([
    submodules(root),
    largeFiles(root),
    brokenManifest(root, "package.json"),
    brokenManifest(root, "pyproject.toml"),
    projectsInSubfolders(root, files),
  ]);
  return limits.filter((limit) => limit !== null);
}
