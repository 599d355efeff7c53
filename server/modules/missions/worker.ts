import { Lease } from "@/server/core/leases";
import { type Runtime, scopeFor } from "@/server/core/scope";
import type { Job } from "@/server/ports/jobs";
import { leaseKey, MissionJob } from "./job";
import { landChanges } from "./land-changes";
import { runTask } from "./run-task";
import { MAX_CONCURRENCY } from "./schemas";
import { settleUnheldCalls, wakeUnheldWork } from "./sweep";

const SWEEP_MS = 2_000;
const SLOTS = { "run-task": MAX_CONCURRENCY, "land-changes": 8 };

export interface Worker {
  /** Looks again at which missions are wanted: starts their work, and stops that of the others. */
  reconsider(): Promise<void>;
  stop(): Promise<void>;
}

/** Runs the jobs of the missions that `isWanted` names. What it stops is taken up later at no cost in attempts. */
export async function startWorker(
  runtime: Runtime,
  isWanted: (missionId: string) => boolean = () => true,
): Promise<Worker> {
  const leases = new Set<Lease>();
  let stopping = false;

  async function handle(job: Job): Promise<void> {
    if (stopping || !isWanted(job.missionId)) return;
    const scope = scopeFor(runtime, job.teamId);
    const lease = new Lease(scope, job.missionId, leaseKey(job));
    leases.add(lease);
    try {
      const missionJob = new MissionJob(scope, lease);
      await (job.taskId ? runTask(missionJob, job.taskId) : landChanges(missionJob));
    } catch (error) {
      if (!lease.signal.aborted) runtime.log.error({ err: error, job }, "A job could not record its end");
    }
    const wasStopped = lease.signal.aborted;
    lease.abandon();
    leases.delete(lease);
    // Should this fail, the lease expires by itself.
    if (wasStopped) await lease.release(scope.db).catch(() => {});
  }

  async function sweep(): Promise<void> {
    try {
      await wakeUnheldWork(runtime, isWanted);
      await settleUnheldCalls(runtime);
    } catch (error) {
      if (!stopping) runtime.log.warn({ err: error }, "The sweep failed");
    }
  }

  const queue = await runtime.jobs.work(SLOTS, handle);
  let sweeping = sweep();
  const sweepNext = () => {
    sweeping = sweeping.then(sweep);
    return sweeping;
  };
  const timer = setInterval(sweepNext, SWEEP_MS);

  return {
    reconsider() {
      for (const lease of leases) if (!isWanted(lease.missionId)) lease.abandon();
      return sweepNext();
    },
    async stop() {
      stopping = true;
      clearInterval(timer);
      for (const lease of leases) lease.abandon();
      await Promise.all([queue.stop(), sweeping]);
    },
  };
}
