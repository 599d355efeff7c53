import type { Role } from "@/server/generated/prisma/enums";

/** `operate` reaches the machine itself, and goes with being its operator rather than with a role. */
export type Permission = "view" | "run" | "approve" | "configure" | "operate";

const GRANTS: Record<Role, Permission[]> = {
  owner: ["view", "run", "approve", "configure"],
};

export interface Actor {
  teamId: string;
  /** Null for the operator's shell. */
  userId: string | null;
  role: Role;
  isOperator: boolean;
}

export function may(actor: Actor, permission: Permission): boolean {
  return permission === "operate" ? actor.isOperator : GRANTS[actor.role].includes(permission);
}
