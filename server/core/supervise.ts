import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "./errors";

const RESTART_DELAY_MS = 200;
const STOP_GRACE_MS = 5_000;

/** What a supervised process sends once it serves, or in place of that. It ends when its parent disconnects. */
export type StartMessage = "ready" | { problem: string };

export interface Supervised {
  stop(): Promise<void>;
}

/** Resolves when the child says that it is ready. */
export function readiness(child: ChildProcess, name: string): Promise<void> {
  return new Promise((resolve, reject) => {
    child.once("message", (message: StartMessage) =>
      message === "ready" ? resolve() : reject(new Problem("invalid", message.problem)),
    );
    child.on("error", reject);
    child.once("exit", (code) =>
      reject(new Error(`The ${name} stopped while starting (exit code ${code}).`)),
    );
  });
}

/** Starts a process of ours, and starts it again whenever it dies. */
export async function supervise(
  name: string,
  script: string,
  options: { args?: string[]; env?: Record<string, string | undefined>; cwd?: string },
): Promise<Supervised> {
  let stopping = false;
  const launch = () =>
    fork(script, options.args ?? [], {
      env: options.env as NodeJS.ProcessEnv,
      cwd: options.cwd,
      execArgv: [],
      // Logs and errors go to standard error. All that comes on standard output is Next's chatter.
      stdio: ["ignore", "ignore", 2, "ipc"],
    });

  let child = launch();
  await readiness(child, name);

  async function restart(): Promise<void> {
    await sleep(RESTART_DELAY_MS);
    if (stopping) return;
    process.stderr.write(`The ${name} stopped, and is starting again.\n`);
    child = launch()
      .on("error", () => {})
      .once("exit", restart);
  }
  child.once("exit", restart);

  return {
    async stop() {
      stopping = true;
      if (child.exitCode !== null || child.signalCode !== null) return;
      const exited = once(child, "exit");
      if (child.connected) child.disconnect();
      const timer = setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS);
      await exited;
      clearTimeout(timer);
    },
  };
}
