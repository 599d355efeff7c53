// The holder that a command starts when no server is running.
import path from "node:path";
import { loadConfig } from "@/server/core/config";
import { isProblem } from "@/server/core/errors";
import type { StartMessage } from "@/server/core/supervise";
import { holdDataFolder } from "./hold";
import { lifetime } from "./lifetime";

const tell = (message: StartMessage) => new Promise((resolve) => process.send?.(message, resolve));

const { end, ended } = lifetime();
try {
  const holding = await holdDataFolder(loadConfig(path.dirname(import.meta.dirname), process.env));
  if (holding) {
    const { serveHolder } = await import("./serve");
    const served = await serveHolder(holding.runtime, { webUrl: null, end });
    await tell("ready");
    await ended;
    await served.stop();
    await holding.release();
  } else {
    // Another holder got there first, and the client can use that one.
    await tell("ready");
  }
} catch (error) {
  if (!isProblem(error)) throw error;
  await tell({ problem: error.message });
}
process.exit(0);
