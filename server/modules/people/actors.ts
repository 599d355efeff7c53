import type { Actor } from "@/server/core/permissions";
import type { Runtime } from "@/server/core/scope";

/** The operator at the shell. First use creates the team, which the set-up link later claims. */
export async function shellActor({ database }: Runtime): Promise<Actor> {
  const team =
    (await database.team.findFirst({ orderBy: { createdAt: "asc" } })) ??
    (await database.team.create({ data: { name: "My team" } }));
  return { teamId: team.id, userId: null, role: "owner", isOperator: true };
}

export async function actorForUser({ database }: Runtime, userId: string): Promise<Actor | null> {
  const membership = await database.membership.findFirst({ where: { userId }, include: { user: true } });
  if (!membership) return null;
  return { teamId: membership.teamId, userId, role: membership.role, isOperator: membership.user.isOperator };
}
