import { detectCommands, findLimits, isEmptyProject } from "@/server/engine/detect";
import { readFileTree } from "@/server/engine/file-tree";
import type { Base, Repository } from "@/server/ports/repository";
import { defaultBranchOf, fetchTip } from "./repository";
import type { Inspection } from "./schemas";

/** Reads a commit's files. It runs nothing and spends nothing. */
export async function inspectCommit(repository: Repository, commit: Base): Promise<Inspection> {
  const files = await readFileTree(repository, commit);
  const [detected, limits] = await Promise.all([detectCommands(files), findLimits(files)]);
  return { commit, isEmpty: isEmptyProject(files.paths), detected, limits };
}

/** Inspects the branch on which the project's missions start. */
export async function inspectProject(repository: Repository, targetBranch: string | null) {
  const branches = await repository.branches();
  const defaultBranch = defaultBranchOf(branches);
  const where = { targetBranch: targetBranch ?? defaultBranch, startBranch: defaultBranch };
  const { base } = await fetchTip(repository, where, branches);
  return { defaultBranch, inspection: await inspectCommit(repository, base) };
}
