import { mkdirSync, writeFileSync } from "node:fs";
import { schemaDiff } from "./schema-diff";

const name = process.argv[2];
if (!name) throw new Error("Usage: npm run migration -- NAME");

const sql = await schemaDiff();
if (sql) {
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const folder = `prisma/migrations/${stamp}_${name}`;
  mkdirSync(folder);
  writeFileSync(`${folder}/migration.sql`, sql);
  console.log(`Wrote ${folder}/migration.sql`);
} else {
  console.log("The migrations already match the schema.");
}
