import path from "node:path";
import pg from "pg";
import pino from "pino";
import { loadCatalog } from "./adapters/catalog";
import { createRepositories } from "./adapters/git";
import { createGraphileQueue } from "./adapters/jobs/graphile";
import { openModel } from "./adapters/models";
import { embeddedConnection } from "./adapters/pglite/connection";
import { createSandboxProviders } from "./adapters/sandbox";
import type { Config } from "./core/config";
import { createDatabase } from "./core/database";
import { migrate } from "./core/migrate";
import type { Runtime } from "./core/scope";
import { openSecrets } from "./core/secrets";
import { Signals } from "./core/signals";

/** The one place that picks adapters. Only the data folder's holder passes `migrate`. */
export async function createRuntime(config: Config, options: { migrate: boolean }): Promise<Runtime> {
  const log = pino({ level: config.logLevel }, pino.destination({ dest: 2, sync: true }));
  const connection = embeddedConnection(config);
  const pool = new pg.Pool({ ...connection, max: 16, idleTimeoutMillis: 0 });
  // A connection that breaks fails its own query. Without listeners it would end the process too.
  const noteBreak = (error: Error) => log.debug({ err: error }, "A database connection broke");
  pool.on("error", noteBreak).on("connect", (client) => client.on("error", noteBreak));

  const jobs = createGraphileQueue(pool, log);
  if (options.migrate) {
    await migrate(pool, config.installDir);
    await jobs.prepare();
  }
  const signals = new Signals(connection, log);
  await signals.connect();
  const database = createDatabase(pool);

  return {
    config,
    log,
    database,
    signals,
    jobs,
    openModel,
    secrets: openSecrets(config.dataDir),
    catalog: loadCatalog(path.join(config.installDir, "server", "catalog")),
    repositories: createRepositories(path.join(config.dataDir, "mirrors")),
    sandboxes: createSandboxProviders(config),
    async close() {
      await Promise.all([signals.close(), database.$disconnect()]);
      await pool.end();
    },
  };
}
