import { fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createTRPCClient, createWSClient, type TRPCClient, wsLink } from "@trpc/client";
import { WebSocket } from "ws";
import { type Config, configToEnv } from "@/server/core/config";
import { prepareDataFolder } from "@/server/core/data-folder";
import { isProblem, messageOf, Problem } from "@/server/core/errors";
import { readiness } from "@/server/core/supervise";
import type { HolderRouter } from "./holder/serve";
import { holderSocketOf } from "./holder/socket-path";

const CONNECT_PATIENCE_MS = 60_000;
const RETRY_MS = 100;
const MAX_DEATHS = 5;

export interface Connection {
  api: TRPCClient<HolderRouter>;
  /** Resolves when the holder is gone. */
  lost: Promise<void>;
  isLost(): boolean;
  /** If this was a temporary holder's last client, it waits until the holder has ended. */
  close(): Promise<void>;
}

/** Connects to the data folder's holder. Null if none is listening. */
export async function connectIfHeld(config: Config): Promise<Connection | null> {
  prepareDataFolder(config);
  const socket = net.connect(holderSocketOf(config));
  try {
    await once(socket, "connect");
  } catch {
    return null;
  }

  class OverSocket extends WebSocket {
    constructor(url: string) {
      super(url, { createConnection: () => socket });
    }
  }
  const client = createWSClient({
    url: "ws://holder",
    WebSocket: OverSocket as never,
    retryDelayMs: () => 1_000,
  });
  const lost = new Promise<void>((resolve) => socket.once("close", () => resolve()));
  // The client would keep calling the dead socket. A new holder needs a new connection.
  void lost.then(() => client.close());
  const api = createTRPCClient<HolderRouter>({ links: [wsLink({ client })] });

  return {
    api,
    lost,
    isLost: () => socket.destroyed || socket.readableEnded,
    async close() {
      const farewell = await Promise.race([api.holder.leave.mutate().catch(() => {}), lost]);
      if (!farewell?.isEnding) socket.destroy();
      await lost;
    },
  };
}

const logFileOf = (config: Config) => path.join(config.dataDir, "holder.log");

/** Resolves to the error if the holder died while it started, and throws what it refused. */
async function startTemporaryHolder(config: Config): Promise<unknown> {
  const logFile = logFileOf(config);
  const log = fs.openSync(logFile, "a", 0o600);
  const holder = fork(path.join(config.installDir, "dist", "holder.js"), {
    // In a session of its own, so that Ctrl-C in one terminal does not stop the missions of another.
    detached: true,
    cwd: "/",
    env: { ...process.env, ...configToEnv(config) },
    execArgv: [],
    stdio: ["ignore", log, log, "ipc"],
  });
  fs.closeSync(log);
  try {
    return await readiness(holder, "worker");
  } catch (error) {
    if (isProblem(error)) throw error;
    return error;
  } finally {
    if (holder.connected) holder.disconnect();
    holder.unref();
  }
}

/** Connects to the data folder's holder, and starts a temporary one if there is none. */
export async function connect(config: Config): Promise<Connection> {
  const deadline = Date.now() + CONNECT_PATIENCE_MS;
  let deaths = 0;
  while (Date.now() < deadline) {
    const running = await connectIfHeld(config);
    if (running) return running;
    const death = await startTemporaryHolder(config);
    if (death && ++deaths === MAX_DEATHS)
      throw new Problem("conflict", `${messageOf(death)} See ${logFileOf(config)}.`);
    const started = await connectIfHeld(config);
    if (started) return started;
    // Another holder has the folder, and is still starting or already ending.
    await sleep(RETRY_MS);
  }
  throw new Problem(
    "conflict",
    `Another process holds ${config.dataDir} and does not answer. Stop it, and try again.`,
  );
}

export async function withConnection<T>(
  config: Config,
  work: (api: Connection["api"]) => Promise<T>,
): Promise<T> {
  const connection = await connect(config);
  try {
    return await work(connection.api);
  } finally {
    await connection.close();
  }
}
