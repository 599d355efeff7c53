export type JobName = "run-task" | "land-changes";

/** A job is a wake-up call. It carries ids only, and may be lost or delivered twice. */
export interface Job {
  name: JobName;
  teamId: string;
  missionId: string;
  taskId?: string;
}

/** The part of a database transaction that a queue needs, so that a job commits with its cause. */
export interface SqlTransaction {
  $executeRaw(query: TemplateStringsArray, ...values: unknown[]): Promise<number>;
}

export interface JobQueue {
  /** Creates or updates whatever the queue keeps in the database. */
  prepare(): Promise<void>;
  add(tx: SqlTransaction, job: Job): Promise<void>;
  /** Runs jobs until stopped. Each name has slots of its own, so that no kind of job starves another. */
  work(
    slots: Record<JobName, number>,
    handle: (job: Job) => Promise<void>,
  ): Promise<{ stop(): Promise<void> }>;
}
