import path from "node:path";
import type { Config } from "@/server/core/config";

const PORT = 5432;

/** The name under which PostgreSQL's clients look for a socket in a folder. */
export const socketPathOf = (config: Config) => path.join(config.socketDir, `.s.PGSQL.${PORT}`);

/** All of it is spelled out, so that `pg` takes nothing from PG… variables meant for another database. */
export const embeddedConnection = (config: Config) => ({
  host: config.socketDir,
  port: PORT,
  user: "postgres",
  database: "postgres",
  ssl: false,
});
