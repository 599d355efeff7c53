import { z } from "zod";
import type { Repository } from "@/server/ports/repository";
import { paragraphs } from "../text";
import type { Finding } from "./finding";

/** `unmarked` is what the merge left at a path where it could write no markers: an object's id, or "". */
export const conflictsSchema = z.array(z.object({ path: z.string(), unmarked: z.string().optional() }));
export type Conflict = z.infer<typeof conflictsSchema>[number];

const hasMarkers = (text: string | null) => /^(<{7}|>{7}) [0-9a-f]{40}/m.test(text ?? "");
const listed = (conflicts: Conflict[]) =>
  conflicts
    .map(({ path }) => path)
    .slice(0, 10)
    .join(", ");

/** What to tell an agent about the paths that conflict in a merged tree. */
export async function describeConflicts(repository: Repository, tree: string, paths: string[]) {
  const conflicts: Conflict[] = [];
  for (const path of paths) {
    const isMarked = hasMarkers(await repository.readFile(tree, path));
    conflicts.push(isMarked ? { path } : { path, unmarked: await repository.objectAt(tree, path) });
  }
  const unmarked = conflicts.filter((conflict) => conflict.unmarked !== undefined);
  const finding: Finding = {
    rule: "conflict",
    effect: "blocks",
    headline: `It conflicts with what landed meanwhile, in ${listed(conflicts)}.`,
    detail: paragraphs(
      unmarked.length < conflicts.length &&
        "Between markers, what landed comes first and your side second. Keep the intent of both, and remove the markers.",
      unmarked.length > 0 &&
        `There are no markers in ${listed(unmarked)}, and only one side is in the tree: a binary file is the one ` +
          "that landed, and a file that one side deleted or moved is back. Make each what both changes need.",
    ),
  };
  return { conflicts, finding };
}

/** Markers block. A conflict without markers that the agent left as it was has lost one side, so a person decides. */
export async function findUnsettled(
  repository: Repository,
  tree: string,
  conflicts: Conflict[],
): Promise<Finding | null> {
  const untouched: Conflict[] = [];
  for (const conflict of conflicts) {
    const { path, unmarked } = conflict;
    if (hasMarkers(await repository.readFile(tree, path))) {
      return { rule: "conflict-markers", effect: "blocks", headline: `${path} still has conflict markers.` };
    }
    if (unmarked === (await repository.objectAt(tree, path))) untouched.push(conflict);
  }
  if (untouched.length === 0) return null;
  const headline = `The conflict in ${listed(untouched)} was left as it was, which keeps only one side.`;
  return { rule: "one-sided", effect: "asks", headline };
}
