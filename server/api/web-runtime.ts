import type { Runtime } from "@/server/core/scope";

// Next evaluates a module once per bundle, and the process must have one runtime.
const shared = globalThis as { millwrightRuntime?: Runtime };

/** Called by the web server, so that Next bundles no adapter and building the app needs no database. */
export function shareRuntime(runtime: Runtime): void {
  shared.millwrightRuntime = runtime;
}

export function webRuntime(): Runtime {
  if (!shared.millwrightRuntime) throw new Error("The web app runs only under `millwright start`.");
  return shared.millwrightRuntime;
}
