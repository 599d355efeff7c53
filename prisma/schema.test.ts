import { PGlite } from "@electric-sql/pglite";
import { expect, test } from "vitest";
import { schemaDiff } from "@/scripts/schema-diff";
import { readMigrations } from "@/server/core/migrate";

test("the migrations lead to the schema", async () => {
  expect(await schemaDiff()).toBeNull();
});

test("every table but those of people and the machine has its team, and so has every key between them", async () => {
  const database = await PGlite.create();
  for (const { sql } of readMigrations(".")) await database.exec(sql);
  const names = async (sql) => (await database.query(sql)).rows.map((row) => row.name).sort();

  const shared =
    await names(`SELECT table_name AS name FROM information_schema.columns WHERE table_schema = 'public'
    GROUP BY 1 HAVING NOT bool_or(column_name = 'teamId' AND is_nullable = 'NO')`);
  const keysWithoutTeam = await names(`SELECT conname AS name FROM pg_constraint
    WHERE contype = 'f' AND pg_get_constraintdef(oid) NOT LIKE 'FOREIGN KEY ("teamId"%'`);
  await database.close();

  expect(shared).toEqual(["Installation", "Session", "SetupLink", "Team", "User"]);
  expect(keysWithoutTeam).toEqual(["Membership_userId_fkey", "Session_userId_fkey"]);
});
