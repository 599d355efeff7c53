import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Pool } from "pg";
import { Problem } from "./errors";

const MIGRATION_LOCK = 72707369;

// Prisma's own history table, so that `prisma migrate` accepts what we applied.
const HISTORY_TABLE = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY,
  checksum varchar(64) NOT NULL,
  finished_at timestamptz,
  migration_name varchar(255) NOT NULL,
  logs text,
  rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(),
  applied_steps_count integer NOT NULL DEFAULT 0
)`;

export function readMigrations(installDir: string) {
  const folder = path.join(installDir, "prisma", "migrations");
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(path.join(folder, name, "migration.sql"), "utf8") }));
}

/** Applies the missing migrations in one transaction, so a kill leaves all of them or none. */
export async function migrate(pool: Pool, installDir: string): Promise<void> {
  const migrations = readMigrations(installDir);
  const client = await pool.connect();
  try {
    await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${MIGRATION_LOCK}); ${HISTORY_TABLE}`);
    const history = await client.query<{ name: string }>(
      "SELECT migration_name AS name FROM _prisma_migrations",
    );
    const applied = history.rows.map((row) => row.name);
    if (applied.some((name) => !migrations.some((known) => known.name === name))) {
      throw new Problem(
        "conflict",
        "A newer Millwright wrote this data folder. Update Millwright to open it.",
      );
    }
    for (const { name, sql } of migrations.filter((migration) => !applied.includes(migration.name))) {
      await client.query(sql);
      await client.query(
        `INSERT INTO _prisma_migrations (id, checksum, finished_at, migration_name, applied_steps_count)
         VALUES ($1, $2, now(), $3, 1)`,
        [randomUUID(), createHash("sha256").update(sql).digest("hex"), name],
      );
    }
    await client.query("COMMIT");
    client.release();
  } catch (error) {
    // Dropping the connection rolls the transaction back.
    client.release(true);
    throw error;
  }
}
