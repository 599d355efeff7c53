import { defineConfig } from "prisma/config";

// `prisma generate` downloads a native engine that it never runs, unless this names an existing file.
if (process.argv.includes("generate")) process.env.PRISMA_SCHEMA_ENGINE_BINARY ??= process.execPath;

export default defineConfig({ schema: "prisma/schema", migrations: { path: "prisma/migrations" } });
