import type { Logger } from "pino";
import type { Catalog } from "@/server/ports/catalog";
import type { JobQueue } from "@/server/ports/jobs";
import type { ModelFactory } from "@/server/ports/model";
import type { Repositories } from "@/server/ports/repository";
import type { SandboxKind, SandboxProvider } from "@/server/ports/sandbox";
import type { Config } from "./config";
import { confineToTeam, type Database, type TeamDb, transact } from "./database";
import type { Secrets } from "./secrets";
import type { Signals } from "./signals";

/** Everything that a process shares. `runtime.ts` builds it. */
export interface Runtime {
  config: Config;
  log: Logger;
  /** Sees every team. For sign-in and the sweeper; all else goes through a scope. */
  database: Database;
  signals: Signals;
  secrets: Secrets;
  catalog: Catalog;
  jobs: JobQueue;
  repositories: Repositories;
  sandboxes: Record<SandboxKind, SandboxProvider>;
  openModel: ModelFactory;
  close(): Promise<void>;
}

/** What a procedure or a job works with: the runtime, and one team's data. */
export interface Scope {
  runtime: Runtime;
  teamId: string;
  db: TeamDb;
  /** Await nothing slow in here, and use only `tx`: the embedded database serves nobody else meanwhile. */
  transaction<T>(work: (tx: TeamDb) => Promise<T>): Promise<T>;
}

export function scopeFor(runtime: Runtime, teamId: string): Scope {
  const db = confineToTeam(runtime.database, teamId);
  return { runtime, teamId, db, transaction: (work) => transact(db, work) };
}
