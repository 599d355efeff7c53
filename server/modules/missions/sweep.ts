import { type Runtime, scopeFor } from "@/server/core/scope";
import { settleAbandoned, TEST_CALL_TIMEOUT_MS } from "@/server/modules/ledger";
import type { Job } from "@/server/ports/jobs";
import { leaseKey } from "./job";
import { withMission } from "./lock";

/** Wakes the work that nobody holds. This, and not the queue, is what recovers from a crash. */
export async function wakeUnheldWork(
  runtime: Runtime,
  isWanted: (missionId: string) => boolean,
): Promise<void> {
  const { database } = runtime;
  const tasks = await database.task.findMany({
    where: {
      OR: [
        { status: { in: ["running", "queued"] }, mission: { status: "running" } },
        { status: "cancelled", pushed: { isEmpty: false } },
      ],
    },
    select: { id: true, teamId: true, missionId: true, status: true },
  });
  if (tasks.length === 0) return;

  const leases = await database.lease.findMany({
    where: { expiresAt: { gt: new Date() } },
    select: { key: true },
  });
  const covered = new Set(leases.map((lease) => lease.key));
  for (const { id, teamId, missionId, status } of tasks) {
    const job: Job =
      status === "running"
        ? { name: "run-task", teamId, missionId, taskId: id }
        : { name: "land-changes", teamId, missionId };
    if (covered.has(leaseKey(job)) || !isWanted(missionId)) continue;
    covered.add(leaseKey(job));
    await runtime.jobs.add(database, job);
  }
}

/** Books the model calls whose holder is gone, which would otherwise tie up the budget for ever. */
export async function settleUnheldCalls(runtime: Runtime): Promise<void> {
  for (const { id, teamId, missionId, taskId, createdAt } of await runtime.database.ledgerEntry.findMany({
    where: { settledAt: null },
  })) {
    const scope = scopeFor(runtime, teamId);
    if (!missionId || !taskId) {
      const isOverdue = Date.now() - createdAt.getTime() > 2 * TEST_CALL_TIMEOUT_MS;
      if (isOverdue) await scope.transaction((tx) => settleAbandoned(tx, { id }));
      continue;
    }
    const key = leaseKey({ name: "run-task", missionId, taskId });
    if (await scope.db.lease.findFirst({ where: { key, expiresAt: { gt: new Date() } } })) continue;
    await withMission(scope, missionId, async (locked) => {
      await settleAbandoned(locked.tx, { id });
      locked.emit("mission.changed");
    });
  }
}
