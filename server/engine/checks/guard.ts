import picomatch from "picomatch";
import type { ChangedFile } from "@/server/ports/repository";
import type { FileTree } from "../detect";
import type { Finding } from "./finding";

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

const listed = (paths: string[]) => paths.slice(0, 10).join(", ") + (paths.length > 10 ? " and more" : "");
const blocks = (rule: string, headline: string): Finding => ({ rule, effect: "blocks", headline });

/** A pattern that names a folder covers what is in it, as people expect from .gitignore. */
function forbiddenMatcher(patterns: string[]): (path: string) => boolean {
  const globs = patterns.flatMap((pattern) => {
    const glob = pattern.replace(/^\.?\/|\/$/g, "");
    const anchored = pattern.includes("/") ? glob : `**/${glob}`;
    return [anchored, `${anchored}/**`];
  });
  return picomatch(globs, { dot: true });
}

/** What can be held against a change without running it. */
export async function guardChange(change: {
  changed: ChangedFile[];
  files: FileTree;
  forbidden: string[];
  conflicted: string[];
}): Promise<Finding | null> {
  const { changed, files } = change;
  const pathsWhere = (test: (file: ChangedFile) => boolean) => changed.filter(test).map((file) => file.path);
  if (changed.length === 0) return blocks("no-change", "The agent changed nothing.");

  const isForbidden = forbiddenMatcher(change.forbidden);
  const forbidden = pathsWhere((file) => isForbidden(file.path));
  if (forbidden.length > 0)
    return blocks("forbidden-path", `This mission may not change ${listed(forbidden)}.`);

  const large = pathsWhere((file) => file.bytes > MAX_FILE_BYTES);
  if (large.length > 0) {
    return blocks("large-file", `Files over ${MAX_FILE_BYTES / 1024 ** 2} MB cannot land: ${listed(large)}.`);
  }

  const nested = pathsWhere((file) => file.isSubmodule);
  if (nested.length > 0) {
    return blocks("nested-repository", `A repository inside the repository cannot land: ${listed(nested)}.`);
  }

  for (const path of change.conflicted) {
    if (/^(<{7}|>{7}) [0-9a-f]{40}/m.test((await files.read(path)) ?? "")) {
      return blocks("conflict-markers", `${path} still has conflict markers.`);
    }
  }
  return null;
}
