import path from "node:path";
import type { Config } from "@/server/core/config";

export const holderSocketOf = (config: Config) => path.join(config.socketDir, "holder.sock");
