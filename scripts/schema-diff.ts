import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import type { SchemaEngine } from "@prisma/schema-engine-wasm";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { readMigrations } from "@/server/core/migrate";

const SCHEMA_DIR = "prisma/schema";

/** Node 20 cannot import a wasm module, so the engine is instantiated by hand. */
async function loadEngine(): Promise<typeof SchemaEngine> {
  const bytes = readFileSync("node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm");
  const glue = bindings as unknown as WebAssembly.ModuleImports & {
    __wbg_set_wasm(exports: WebAssembly.Exports): void;
    SchemaEngine: typeof SchemaEngine;
  };
  const { instance } = await WebAssembly.instantiate(bytes, { "./schema_engine_bg.js": glue });
  glue.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return glue.SchemaEngine;
}

/** The SQL that leads from the migrations to the Prisma schema, or null when they agree. */
export async function schemaDiff(): Promise<string | null> {
  const database = await PGlite.create();
  for (const migration of readMigrations(".")) await database.exec(migration.sql);

  const files = readdirSync(SCHEMA_DIR).map((name) => ({
    path: path.join(SCHEMA_DIR, name),
    content: readFileSync(path.join(SCHEMA_DIR, name), "utf8"),
  }));
  const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(database));
  const datamodels = files.map((file): [string, string] => [file.path, file.content]);
  const engine = await (await loadEngine()).new({ datamodels }, () => {}, adapter);
  const result = await engine.diff({
    from: { tag: "schemaDatasource", files, configDir: "." },
    to: { tag: "schemaDatamodel", files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  await database.close();
  return result.exitCode === 0 ? null : result.stdout;
}
