import { isProblem } from "@/server/core/errors";
import { describeConflicts } from "@/server/engine/checks/conflicts";
import type { Attempt } from "@/server/generated/prisma/client";
import type { Base, Repository } from "@/server/ports/repository";
import { changeOf, type Objection, restoreChange } from "./attempts";

function startAgain(rule: string, headline: string): Objection {
  const detail = "The working tree is clean, so start again.";
  return { finding: { rule, effect: "blocks", headline, detail }, change: null };
}

/** The tree that an attempt would land on `base`, or the reason why there is none. */
export async function stack(
  repository: Repository,
  attempt: Attempt,
  base: Base,
): Promise<{ tree: string } | Objection> {
  const change = changeOf(attempt);
  if (!change) return { tree: await repository.treeOf(base) };
  try {
    if (!(await restoreChange(repository, change))) {
      return startAgain(
        "conflict",
        "The branch was rewritten, and the commit that the change was made on is gone.",
      );
    }
  } catch (error) {
    if (!isProblem(error) || error.kind !== "invalid") throw error;
    return startAgain("refused-objects", error.message);
  }

  const { tree, conflicts } = await repository.replay(change, base);
  if (conflicts.length === 0) return { tree };
  return {
    ...(await describeConflicts(repository, tree, conflicts)),
    change: await repository.packChange(base, tree),
  };
}
