import type { Readable } from "node:stream";
import { found, Problem } from "@/server/core/errors";
import type { Scope } from "@/server/core/scope";
import { openRepository } from "@/server/modules/projects";

/** The code as of a mission's latest landing, as a zip file. */
export async function zipLandedCode(
  scope: Scope,
  missionId: string,
): Promise<{ name: string; zip: Readable }> {
  const mission = found(
    await scope.db.mission.findUnique({ where: { id: missionId }, include: { project: true } }),
    "mission",
  );
  const landing = await scope.db.event.findFirst({
    where: { missionId, type: "task.landed" },
    orderBy: { sequence: "desc" },
  });
  if (!landing?.detail) throw new Problem("not_found", "Nothing of this mission has landed yet.");

  const repository = await openRepository(scope, mission.project);
  await repository.fetch(landing.detail);
  return {
    name: `${mission.project.name}-${landing.detail.slice(0, 7)}.zip`,
    zip: repository.zip(landing.detail),
  };
}
