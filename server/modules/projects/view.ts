import { found } from "@/server/core/errors";
import type { Scope } from "@/server/core/scope";
import type { Project } from "@/server/generated/prisma/client";
import { chosenCommandsSchema, inspectionSchema, type ProjectView } from "./schemas";

export async function findProject(scope: Scope, id: string): Promise<Project> {
  return found(await scope.db.project.findUnique({ where: { id } }), "project");
}

export const commandsOf = (project: Pick<Project, "commands">) =>
  chosenCommandsSchema.parse(project.commands);

export function viewProject(scope: Scope, project: Project): ProjectView {
  return {
    ...project,
    cloneFrom: project.location ?? `${scope.runtime.config.publicUrl}/git/${project.id}.git`,
    hasToken: project.encryptedLogin !== null,
    inspection: inspectionSchema.parse(project.inspection),
    commands: commandsOf(project),
  };
}
