import { Logger as GraphileLogger, run, runMigrations } from "graphile-worker";
import type { Pool } from "pg";
import type { Logger } from "pino";
import type { Job, JobQueue } from "@/server/ports/jobs";

export function createGraphileQueue(pgPool: Pool, log: Logger): JobQueue {
  const options = {
    pgPool,
    // Connections to the embedded database share one backend, where statement names would collide.
    noPreparedStatements: true,
    noHandleSignals: true,
    logger: new GraphileLogger(() => (level, message) => log.debug({ severity: level }, message)),
  };

  return {
    async prepare() {
      await runMigrations(options);
      // Jobs that a dead worker held are never run again, since the sweeper has sent new ones.
      await pgPool.query(
        "DELETE FROM graphile_worker._private_jobs WHERE locked_at < now() - interval '1 day'",
      );
    },

    async add(tx, job) {
      const key = `${job.name}:${job.taskId ?? job.missionId}`;
      // Retries are the sweeper's business. The key merges wake-ups that have not started yet.
      await tx.$executeRaw`
        SELECT graphile_worker.add_job(${job.name}, ${JSON.stringify(job)}::json, max_attempts => 1, job_key => ${key})`;
    },

    async work(slots, handle) {
      const runners = await Promise.all(
        Object.entries(slots).map(([name, concurrency]) =>
          run({
            ...options,
            concurrency,
            // NOTIFY starts jobs and the sweeper repeats lost ones, so polling would only load the database.
            pollInterval: 60_000,
            parsedCronItems: [],
            // Only in a batch is a job's end written again when the database is restarting.
            preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
            taskList: { [name]: (payload) => handle(payload as Job) },
          }),
        ),
      );
      return {
        async stop() {
          await Promise.all(runners.map((runner) => runner.stop()));
        },
      };
    },
  };
}
