import path from "node:path";
import type { Config } from "@/server/core/config";
import { type Supervised, supervise } from "@/server/core/supervise";
import { socketPathOf } from "./connection";

export function startEmbeddedDatabase(config: Config): Promise<Supervised> {
  const built = (name: string) => path.join(config.installDir, "dist", name);
  const args = [config.dataDir, socketPathOf(config), built("empty-database")];
  return supervise("database", built("database.js"), { args, env: {} });
}
