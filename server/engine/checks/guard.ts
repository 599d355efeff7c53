import picomatch from "picomatch";
import type { ChangedFile } from "@/server/ports/repository";
import { MAX_FILE_BYTES } from "../workspace";

import type { Finding } from "./finding";

const listed = (paths: string[]) => paths.slice(0, 10).join(", ") + (paths.length > 10 ? " and more" : "");
const blocks = (rule: string, headline: string): Finding => ({ rule, effect: "blocks", headline });

/** A pattern that names a folder covers what is in it, as people expect from .gitignore. */
function forbiddenMatcher(patterns: string[]): (path: string) => boolean {
  const globs = patterns.flatMap((pattern) => {
    // Parentheses are common in paths, as in app/(auth), and picomatch would read them as a group.
    const glob = pattern.replace(/^\.?\/|\/$/g, "").replace(/[()|]/g, "\\$&");
    const anchored = pattern.includes("/") ? glob : `**/${glob}`;
    return [anchored, `${anchored}/**`];
  });
  return picomatch(globs, { dot: true, nonegate: true });
}

/** What can be held against a change without running it. */
export function guardChange(changed: ChangedFile[], forbiddenGlobs: string[]): Finding | null {
  const pathsWhere = (test: (file: ChangedFile) => boolean) => changed.filter(test).map((file) => file.path);
  if (changed.length === 0) return blocks("no-change", "The agent changed nothing.");

  const isForbidden = forbiddenMatcher(forbiddenGlobs);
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
  return null;
}
