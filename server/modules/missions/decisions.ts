import { found, Problem } from "@/server/core/errors";
import type { Scope } from "@/server/core/scope";
import { paragraphs } from "@/server/engine/text";
import type { Attempt, Task } from "@/server/generated/prisma/client";
import { advance } from "./advance";
import { addAttempt, appendTurn, changeOf, latestAttempt } from "./attempts";
import { refuseIfFinished } from "./control";
import { type LockedMission, withMission } from "./lock";

const CLEARED = { waitingFor: null, reason: null };

/** Carries out what a person decided about a task, if the task still waits for that decision. */
async function decide(
  scope: Scope,
  id: string,
  isAwaited: (task: Task, attempt: Attempt) => boolean,
  carryOut: (locked: LockedMission, task: Task, attempt: Attempt) => Promise<void>,
): Promise<void> {
  const { missionId } = found(await scope.db.task.findUnique({ where: { id } }), "task");
  await withMission(scope, missionId, async (locked) => {
    refuseIfFinished(locked);
    const task = await locked.tx.task.findUniqueOrThrow({ where: { id } });
    const attempt = await latestAttempt(locked.tx, id);
    if (!attempt || !isAwaited(task, attempt)) {
      throw new Problem("conflict", "This task no longer waits for that. Look at it again.");
    }
    await carryOut(locked, task, attempt);
    locked.emit("mission.changed", task);
    await advance(locked);
  });
}

export function answerQuestion(scope: Scope, id: string, answer: string): Promise<void> {
  const isAwaited = (task: Task) => task.waitingFor === "answer";
  return decide(scope, id, isAwaited, async (locked, task, attempt) => {
    await appendTurn(locked, id, { attempt: attempt.number, message: { role: "user", content: answer } });
    await locked.updateTask(task, { ...CLEARED, status: "pending" });
  });
}

/** Approval names the attempt that the person saw, whose change can no longer be altered. It still has to pass its checks. */
export function approveChange(scope: Scope, id: string, attemptId: string): Promise<void> {
  const isAwaited = (task: Task, attempt: Attempt) =>
    task.waitingFor === "approval" && attempt.id === attemptId;
  return decide(scope, id, isAwaited, async (locked, task, attempt) => {
    await locked.tx.attempt.update({
      where: { id: attempt.id },
      data: { accepted: { push: attempt.asked }, asked: [] },
    });
    await locked.updateTask(task, { ...CLEARED, status: "queued" });
    await locked.wake("land-changes");
  });
}

/** Gives a failed task, or a change that a person will not approve, a fresh set of attempts. */
export function retryTask(scope: Scope, id: string, hint: string): Promise<void> {
  const isAwaited = (task: Task) => task.status === "failed" || task.waitingFor === "approval";
  return decide(scope, id, isAwaited, async (locked, task, attempt) => {
    const advice = hint && `A person adds: ${hint}`;
    if (attempt.startedAt) {
      const feedback = paragraphs(`A person sent this task back to you. ${task.reason}`, advice);
      await addAttempt(locked, attempt, {
        feedback,
        change: changeOf(attempt),
      });
    } else {
      await locked.tx.attempt.update({
        where: { id: attempt.id },
        data: { feedback: paragraphs(attempt.feedback, advice) },
      });
    }
    await locked.updateTask(task, {
      ...CLEARED,
      status: "pending",
      queuedAt: null,
      failures: 0,
      conflicts: 0,
    });
  });
}
