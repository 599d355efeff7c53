import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { applyWSSHandler } from "@trpc/server/adapters/ws";
import { type WebSocket, WebSocketServer } from "ws";
import { z } from "zod";
import { appRouter } from "@/server/api/root";
import type { Runtime } from "@/server/core/scope";
import { type Context, procedure, router } from "@/server/core/trpc";
import { startWorker } from "@/server/modules/missions";
import { shellActor } from "@/server/modules/people";
import { holderSocketOf } from "./socket-path";

/** How long a temporary holder waits for the client that started it. */
const FIRST_CLIENT_MS = 10_000;

interface Presence {
  want(socket: WebSocket, missionId: string): Promise<void>;
  /** Returns true if the holder now ends. */
  leave(socket: WebSocket): boolean;
  makeWay(): void;
  /** Null for a temporary holder. */
  webUrl: string | null;
}

const socketOf = (context: Context) => (context as Context & { socket: WebSocket }).socket;

/** The application's router, and beside it what only a local client can ask of its holder. */
function createRouter(presence: Presence) {
  const holder = router({
    describe: procedure("operate", "Show where the web app is, if this holder runs one").query(() => ({
      webUrl: presence.webUrl,
    })),
    want: procedure("operate", "Have a mission run for as long as this client stays")
      .input(z.object({ missionId: z.string() }))
      .mutation(({ ctx, input }) => presence.want(socketOf(ctx), input.missionId)),
    leave: procedure("operate", "Say goodbye").mutation(({ ctx }) => ({
      isEnding: presence.leave(socketOf(ctx)),
    })),
    makeWay: procedure("operate", "Ask a temporary holder to end").mutation(() => presence.makeWay()),
  });
  return router({ ...appRouter._def.record, holder });
}

export type HolderRouter = ReturnType<typeof createRouter>;

/**
 * Runs the worker, and serves the router as operator on a socket that only this user can open.
 * Without a web app the holder is temporary: it runs only its clients' missions, and calls `end` after the last.
 */
export async function serveHolder(runtime: Runtime, { webUrl, end }: { webUrl: string | null; end(): void }) {
  const clients = new Map<WebSocket, string | null>();
  const isTemporary = webUrl === null;
  const isWanted = (missionId: string) => !isTemporary || [...clients.values()].includes(missionId);
  const [actor, worker] = await Promise.all([shellActor(runtime), startWorker(runtime, isWanted)]);
  const server = http.createServer();

  function endSoon(): void {
    // From now on a new client finds no socket, and starts a holder of its own.
    server.close();
    setImmediate(end);
  }

  const presence: Presence = {
    webUrl,
    want(socket, missionId) {
      clients.set(socket, missionId);
      return worker.reconsider();
    },
    leave(socket) {
      if (!clients.delete(socket) || !isTemporary) return false;
      if (clients.size > 0) void worker.reconsider();
      else endSoon();
      return clients.size === 0;
    },
    makeWay() {
      if (isTemporary) endSoon();
    },
  };

  const sockets = new WebSocketServer({ server });
  const unvisited = isTemporary ? setTimeout(endSoon, FIRST_CLIENT_MS) : undefined;
  sockets.on("connection", (socket) => {
    clearTimeout(unvisited);
    clients.set(socket, null);
    socket.on("close", () => presence.leave(socket));
  });
  applyWSSHandler({
    wss: sockets,
    router: createRouter(presence),
    createContext: ({ res: socket }) => ({ runtime, actor, socket }),
  });

  const socketPath = holderSocketOf(runtime.config);
  fs.rmSync(socketPath, { force: true });
  await once(server.listen(socketPath), "listening");
  fs.chmodSync(socketPath, 0o600);

  return {
    actor,
    /** Clients stay connected until the process ends, which is how they know that it has. */
    async stop() {
      server.close();
      await worker.stop();
    },
  };
}
