import { loadConfig } from "@/server/core/config";
import type { Runtime } from "@/server/core/scope";
import { createRuntime } from "@/server/runtime";

// Next evaluates a module once per bundle, and the process must have one runtime.
const shared = globalThis as { millwrightRuntime?: Promise<Runtime> };

/** Made on first use, so that building the app needs no database. */
export function webRuntime(): Promise<Runtime> {
  shared.millwrightRuntime ??= createRuntime(loadConfig(process.cwd(), process.env), { migrate: false });
  return shared.millwrightRuntime;
}
