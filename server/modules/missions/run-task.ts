import { found, isProblem, Problem } from "@/server/core/errors";
import type { Commands } from "@/server/engine/checks/commands";
import type { Finding } from "@/server/engine/checks/finding";
import { commandsFor } from "@/server/engine/checks/prove";
import { failureHeadline, failureOutput, hasFailed, runCommands } from "@/server/engine/checks/run";
import { isEmptyProject } from "@/server/engine/detect";
import { readFileTree } from "@/server/engine/file-tree";
import { clip, paragraphs, storable } from "@/server/engine/text";
import { Workspace } from "@/server/engine/workspace";
import type { Attempt, Mission, Project, Task } from "@/server/generated/prisma/client";
import { settleAbandoned } from "@/server/modules/ledger";
import { fetchTip, openRepository } from "@/server/modules/projects";
import type { Change, Repository } from "@/server/ports/repository";
import { changeColumns, changeOf, fail, latestAttempt, makeWait, restoreChange, sendBack } from "./attempts";
import { writeBriefing } from "./briefing";
import { type HarnessOutcome, runBuiltInAgent, runCommandAgent } from "./harnesses";
import type { MissionJob } from "./job";
import type { LockedMission } from "./lock";
import { commandsOfMission, optionsOf } from "./options";

const WORK_LOST =
  "The earlier work on this task could not be restored. The working tree is clean, so start again.";

interface Claim {
  mission: Mission;
  project: Project;
  task: Task;
  attempt: Attempt;
}

async function readClaim(locked: LockedMission, taskId: string): Promise<Claim | null> {
  const { tx, mission } = locked;
  const task = await tx.task.findUnique({ where: { id: taskId } });
  if (mission.status !== "running" || task?.status !== "running") return null;

  const earlier = await latestAttempt(tx, taskId);
  // Whoever worked on it before may have died in the middle of a model call.
  if (earlier) await settleAbandoned(tx, { taskId });
  const startedAt = earlier?.startedAt ?? new Date();
  const attempt = earlier
    ? await tx.attempt.update({ where: { id: earlier.id }, data: { startedAt } })
    : await tx.attempt.create({ data: { teamId: task.teamId, taskId, number: 1, startedAt } });
  locked.emit("task.started", task, String(attempt.number));
  return {
    mission,
    task,
    attempt,
    project: await tx.project.findUniqueOrThrow({ where: { id: mission.projectId } }),
  };
}

/** The change that the attempt goes on from, or null if it has none that can still be used. */
async function startingChange(repository: Repository, attempt: Attempt): Promise<Change | null> {
  const change = changeOf(attempt);
  try {
    return change && (await restoreChange(repository, change)) ? change : null;
  } catch (error) {
    if (isProblem(error) && error.kind === "invalid") return null;
    throw error;
  }
}

/** Runs set-up. Returns what the agent must be told if its own change broke it. */
async function setUp(
  job: MissionJob,
  task: Task,
  workspace: Workspace,
  commands: Commands,
  hasChange: boolean,
) {
  const observer = {
    started: (command: string) => job.announce("task.command", task, command),
    finished: async () => {},
  };
  const failure = (await runCommands(workspace.sandbox, { ...commands, checks: [] }, observer)).find(
    hasFailed,
  );
  if (failure && !hasChange) {
    const advice = "Correct the set-up commands or the repository, then resume.";
    const message = `Set-up does not work on the unchanged code: ${failureHeadline(failure)} ${advice}`;
    throw new Problem("setup", paragraphs(message, clip(failure.output.trim(), 3_000)));
  }

  return (
    failure &&
    paragraphs(`Set-up fails with your change: ${failureHeadline(failure)}`, failureOutput(failure))
  );
}

type Result = HarnessOutcome & { change?: Change | null };

/** Adds the files as the agent left them. An agent is not finished while some of them cannot be saved. */
async function withChange(outcome: HarnessOutcome, workspace: Workspace): Promise<Result> {
  const object = (finding: Finding): Result =>
    outcome.kind === "finished" ? { ...outcome, kind: "crashed", finding } : outcome;
  try {
    const { change, objection } = await workspace.snapshot();
    if (!objection) return { ...outcome, change };
    return { ...object({ rule: "left-out", effect: "blocks", headline: objection }), change };
  } catch (error) {
    if (!isProblem(error) || error.kind !== "invalid") throw error;
    const detail =
      "All that you did since your files could last be saved is lost. See what is missing, and do it again.";
    return object({ rule: "unsaved", effect: "blocks", headline: error.message, detail });
  }
}

async function work(job: MissionJob, { mission, project, task, attempt }: Claim): Promise<Result> {
  const options = optionsOf(mission);
  const repository = await openRepository(job.scope, project, job.lease.signal);
  const start = await startingChange(repository, attempt);
  const base = start ? start.base : (await fetchTip(repository, mission)).base;
  const files = await readFileTree(repository, base);
  const startFiles = start ? await readFileTree(repository, start.tree) : files;
  const commands = await commandsFor(commandsOfMission(project, mission), files, startFiles);
  const startsEmpty = isEmptyProject(files.paths);
  const changesCode = task.yields === "change";
  if (attempt.tree && !start) {
    const data = { base: null, tree: null, pack: null };
    await job.commit(({ tx }) => tx.attempt.updateMany({ where: { id: attempt.id }, data }));
  }

  return job.withSandbox(async (sandbox): Promise<Result> => {
    const workspace = await Workspace.checkOut(sandbox, repository, base, start?.tree);
    const needsSetup = changesCode && commands.setup.length > 0 && !isEmptyProject(startFiles.paths);
    const setupFailure = needsSetup && (await setUp(job, task, workspace, commands, start !== null));
    // Attributes can make git see a change in a file that was only checked out, such as one with CRLF line ends.
    const hasAttributes = startFiles.paths.some((path) => path.endsWith(".gitattributes"));
    if (needsSetup || hasAttributes) await workspace.markSetupDone();
    const assignment = {
      job,
      task,
      attempt,
      workspace,
      startsEmpty,
      news: paragraphs(attempt.feedback, attempt.tree && !start && WORK_LOST, setupFailure),
      briefing: () =>
        writeBriefing(job.scope.db, mission, task, { ...options, files, commands, startsEmpty }),
    };
    const outcome =
      changesCode && options.agentCommand
        ? await runCommandAgent(assignment, options.agentCommand)
        : await runBuiltInAgent(assignment, { ...mission, model: found(options.model, "model") });
    return changesCode ? withChange(outcome, workspace) : outcome;
  });
}

async function record(
  locked: LockedMission,
  { task, attempt: { id } }: Claim,
  result: Result,
): Promise<void> {
  const summary = result.kind === "finished" ? storable(result.summary) || null : null;
  const data = { summary, output: result.output ?? null, ...changeColumns(result.change ?? null) };
  const attempt = await locked.tx.attempt.update({ where: { id }, data });

  switch (result.kind) {
    case "finished":
      await locked.updateTask(task, { status: "queued", queuedAt: new Date(), reason: null, faults: 0 });
      locked.emit("task.queued", task);
      return locked.wake("land-changes");
    case "planned": {
      const approvedAt = optionsOf(locked.mission).approvePlan ? new Date() : null;
      await locked.updateTask(task, { status: "done", reason: null });
      locked.emit("task.done", task);
      return locked.update({ plan: result.plan, title: result.plan.title, approvedAt });
    }
    case "asked":
      return makeWait(locked, task, "answer", result.question);
    case "stopped":
      return fail(locked, task, result.reason);
    case "crashed":
      return sendBack(locked, task, attempt, { finding: result.finding, change: changeOf(attempt) });
  }
}

/** Has a task's agent work in a new sandbox, from the attempt's last checkpoint if it has one. */
export async function runTask(job: MissionJob, taskId: string): Promise<void> {
  const claim = await job.claim((locked) => readClaim(locked, taskId));
  if (!claim) return;
  try {
    const result = await work(job, claim);
    await job.finish((locked) => record(locked, claim, result));
  } catch (error) {
    await job.recover(claim.task, error);
  }
}
