import { randomBytes } from "node:crypto";
import { found, Problem } from "@/server/core/errors";
import { type Actor, may } from "@/server/core/permissions";
import type { Scope } from "@/server/core/scope";
import { type Plan, planSchema } from "@/server/engine/plan";
import { oneLine } from "@/server/engine/text";
import type { Mission, Project } from "@/server/generated/prisma/client";
import {
  findConnection,
  type KeyedModel,
  labelOf,
  listConnections,
  openModel,
  resolveModel,
} from "@/server/modules/models";
import {
  defaultBranchOf,
  draftProject,
  fetchTip,
  findProject,
  inspectCommit,
  openRepository,
} from "@/server/modules/projects";
import { requireSandbox } from "@/server/modules/sandboxes";
import { chosenCommands, type Options, optionsOf, toMicros } from "./options";
import type { NewMission, Preview } from "./schemas";

const NO_TESTS = "No test command was found, so each change will wait for a person as unverified.";
export const EMPTY_NEEDS_CHECKS =
  "The repository is empty, so the plan must bring `checks` that run its tests.";

/** Everything that a mission needs, validated, with nothing stored or spent yet. */
export interface Prepared {
  project: Project;
  mission: Pick<Mission, "title" | "goal" | "targetBranch" | "startBranch" | "encryptedKey" | "parentId"> & {
    plan: Plan | null;
    options: Options;
    budgetMicros: number;
  };
  preview: Preview;
}

async function chooseProject(scope: Scope, actor: Actor, input: NewMission, parent: Mission | null) {
  const projectId = parent?.projectId ?? input.projectId;
  if (projectId) return findProject(scope, projectId);
  if (!input.location) throw new Problem("invalid", "Choose a project, or name a repository.");
  return (await draftProject(scope, { location: input.location }, may(actor, "operate"))).project;
}

type Staff = { keyed?: KeyedModel | undefined; agentCommand?: string | undefined };

async function chooseStaff(scope: Scope, input: NewMission, parent: Mission | null): Promise<Staff> {
  const { agentCommand } = input;
  if (input.model) return { keyed: await resolveModel(scope, input.model), agentCommand };
  if (input.connectionId) return { keyed: await findConnection(scope, input.connectionId), agentCommand };
  if (agentCommand) return { agentCommand };

  const inherited = parent && optionsOf(parent);
  // A person's own goal never gets a scripted answer, so the demo's model is not handed down.
  if (inherited && inherited.model?.provider !== "demo") {
    const keyed = inherited.model && { model: inherited.model, encryptedKey: parent.encryptedKey };
    return { keyed, agentCommand: inherited.agentCommand };
  }
  const [keyed] = await listConnections(scope);
  if (keyed) return { keyed };
  const advice = "Connect one in Settings, or in the shell give --model or --agent-command.";
  throw new Problem("invalid", `No model is connected. ${advice}`);
}

function newBranchName(title: string): string {
  const words =
    title
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return `millwright/${[...words.slice(0, 5).map((word) => word.slice(0, 20)), randomBytes(3).toString("hex")].join("-")}`;
}

/** Without a model nobody can plan, so the goal itself is the one task. */
const singleTaskPlan = (title: string, goal: string) =>
  planSchema.parse({ title, tasks: [{ id: "task", title, description: goal }] });

/** `given` is for the demo, whose project and model no input can name. */
export async function prepareMission(
  scope: Scope,
  actor: Actor,
  input: NewMission,
  given?: { project: Project; keyed: KeyedModel },
): Promise<Prepared> {
  const goal = input.goal || input.plan?.title;
  if (!goal) throw new Problem("invalid", "Give a goal or a plan.");
  const title = input.plan?.title ?? oneLine(goal.split("\n")[0] ?? goal, 100);

  const parent = input.parentId
    ? found(await scope.db.mission.findUnique({ where: { id: input.parentId } }), "mission")
    : null;
  if (parent && !parent.finishedAt)
    throw new Problem("conflict", "Only a finished mission takes a follow-up.");
  const { keyed, agentCommand }: Staff = given ?? (await chooseStaff(scope, input, parent));
  const model = keyed && openModel(scope, keyed);
  const project = given?.project ?? (await chooseProject(scope, actor, input, parent));
  const plan = input.plan ?? (model ? null : singleTaskPlan(title, goal));

  const repository = await openRepository(scope, project);
  const [branches, checkedOut, sandbox] = await Promise.all([
    repository.branches(),
    repository.checkedOutBranches(),
    requireSandbox(scope.runtime),
    model?.verifyKey(),
  ]);
  const targetBranch =
    input.targetBranch ?? parent?.targetBranch ?? project.targetBranch ?? newBranchName(title);
  if (checkedOut.includes(targetBranch)) {
    const advice = "Choose another target, or leave it out to get a new branch.";
    throw new Problem(
      "invalid",
      `${targetBranch} is checked out at ${project.location}, so it must not move. ${advice}`,
    );
  }
  const where = { targetBranch, startBranch: defaultBranchOf(branches) };
  const inspection = await inspectCommit(repository, (await fetchTip(repository, where, branches)).base);

  const inherited = parent && optionsOf(parent);
  const checks = input.checks ?? inherited?.checks;
  const commands = { ...inspection.detected, ...chosenCommands(project, plan, { checks }) };
  const hasTests = commands.checks.some((check) => check.kind === "test");
  if (inspection.isEmpty && plan && !hasTests) throw new Problem("invalid", EMPTY_NEEDS_CHECKS);
  const warnings = [...inspection.limits, ...(hasTests || inspection.isEmpty ? [] : [NO_TESTS])];

  const budgetMicros = toMicros(input.budgetUsd);
  const options: Options = {
    model: keyed?.model,
    agentCommand,
    checks,
    forbidden: input.forbidden ?? inherited?.forbidden ?? [],
    concurrency: input.concurrency,
    approvePlan: input.approvePlan,
    startsEmpty: inspection.isEmpty,
    fromShell: actor.userId === null,
    warnings,
  };
  const agent = agentCommand ?? (keyed ? labelOf(keyed.model) : "");
  const encryptedKey = keyed?.encryptedKey ?? null;
  return {
    project,
    mission: {
      ...where,
      title,
      goal,
      plan,
      options,
      budgetMicros,
      encryptedKey,
      parentId: parent?.id ?? null,
    },
    preview: { targetBranch, commands, agent, sandbox, budgetMicros, warnings },
  };
}
