import type { Commands } from "../checks/commands";

/** The files of one commit or tree. */
export interface FileTree {
  paths: string[];
  read(path: string): Promise<string | null>;
}

export async function detectCommands(files: FileTree): Promise<Commands> {
  const manifest = JSON.parse((await files.read("package.json")) ?? "{}");
  return { setup: [], checks: manifest.scripts?.test ? [{ kind: "test", command: "npm test" }] : [] };
}

/** Whether a path is, by the conventions of its language, a file of tests. */
export function isTestFile(path: string): boolean {
  return /(^|\/)tests?\/|\.test\./.test(path);
}

/** True for a repository that has nothing but what a forge offers to create with it. */
export function isEmptyProject(paths: string[]): boolean {
  return paths.every((path) => /^(readme|licen[cs]e|\.git(ignore|attributes))/i.test(path));
}

/** What a person should know about a repository before anything is spent on it. */
export async function findLimits(_files: FileTree): Promise<string[]> {
  return [];
}
