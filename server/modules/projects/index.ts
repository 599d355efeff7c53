import type { TeamDb } from "@/server/core/database";
import type { Check } from "./schemas";
import { commandsOf } from "./view";

export { draftProject, storeProject } from "./create";
export { inspectCommit } from "./inspect";
export { defaultBranchOf, fetchTip, openRepository, type Tip } from "./repository";
export { commandsOf, findProject, viewProject } from "./view";

/** Keeps the checks with which a project began, for later missions, unless a person has chosen others. */
export async function adoptChecks(tx: TeamDb, id: string, checks: Check[]): Promise<void> {
  const commands = commandsOf(await tx.project.findUniqueOrThrow({ where: { id } }));
  if (!commands.checks)
    await tx.project.update({ where: { id }, data: { commands: { ...commands, checks } } });
}
