// Bundles the command, the holder and the helper processes into dist/. Bundled, they start sooner.
import fs from "node:fs";
import { build } from "esbuild";
import { createEmptyDatabase } from "@/server/adapters/pglite/open";

const EMPTY_DATABASE = "dist/empty-database";

await build({
  entryPoints: {
    millwright: "cli/main.ts",
    holder: "cli/holder/temporary.ts",
    web: "cli/web.ts",
    database: "server/adapters/pglite/main.ts",
  },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  sourcemap: "linked",
  // These find binaries or data beside their own files, or are optional and never loaded.
  external: [
    "@electric-sql/pglite",
    "@landstrip/landstrip",
    "fs-native-extensions",
    "next",
    "pg-native",
    "typescript",
  ],
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  logLevel: "warning",
});
fs.chmodSync("dist/millwright.js", 0o755);

const { version } = JSON.parse(fs.readFileSync("node_modules/@electric-sql/pglite/package.json", "utf8"));
const stamp = `${EMPTY_DATABASE}.version`;
if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== version) {
  fs.rmSync(EMPTY_DATABASE, { recursive: true, force: true });
  await createEmptyDatabase(EMPTY_DATABASE);
  // PostgreSQL keeps its files private, and whoever runs Millwright may not be who built it.
  for (const entry of fs.readdirSync(EMPTY_DATABASE, { recursive: true, withFileTypes: true })) {
    fs.chmodSync(`${entry.parentPath}/${entry.name}`, entry.isDirectory() ? 0o755 : 0o644);
  }
  fs.chmodSync(EMPTY_DATABASE, 0o755);
  fs.writeFileSync(stamp, version);
}
