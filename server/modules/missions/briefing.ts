import type { TeamDb } from "@/server/core/database";
import { type LandedWork, planningPrompt, type Setting, taskPrompt } from "@/server/engine/agent/prompt";
import { briefSchema } from "@/server/engine/plan";
import type { Mission, Prisma, Task } from "@/server/generated/prisma/client";

async function landedWork(db: TeamDb, where: Prisma.TaskWhereInput): Promise<LandedWork[]> {
  const tasks = await db.task.findMany({
    where: { ...where, status: "landed" },
    select: { title: true, attempts: { select: { summary: true }, orderBy: { number: "desc" }, take: 1 } },
    orderBy: { position: "asc" },
    take: 40,
  });
  return tasks.map(({ title, attempts }) => ({ title, summary: attempts[0]?.summary ?? null }));
}

/** The prompt with which an agent begins a task. */
export async function writeBriefing(
  db: TeamDb,
  mission: Mission,
  task: Task,
  setting: Omit<Setting, "earlier">,
) {
  const parent = mission.parentId ? await db.mission.findUnique({ where: { id: mission.parentId } }) : null;
  const earlier = parent && { goal: parent.goal, landed: await landedWork(db, { missionId: parent.id }) };
  if (task.yields === "document") return planningPrompt(mission.goal, { ...setting, earlier });

  const dependencies = task.dependsOn.length
    ? await landedWork(db, { missionId: mission.id, key: { in: task.dependsOn } })
    : [];
  const brief = briefSchema.parse(task.brief);
  return taskPrompt({ title: task.title, brief, goal: mission.goal, dependencies }, { ...setting, earlier });
}
