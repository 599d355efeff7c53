import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import type { NextRequest } from "next/server";
import type { Runtime } from "@/server/core/scope";
import { appRouter } from "./root";
import { sessionCookieName, webContext } from "./web-auth";

const SESSION_RECHECK_MS = 5_000;

/** A stream is authorised when it opens and may stay open for days. This ends it once its session has ended. */
function whileSignedIn({ database }: Runtime, sessionToken: string) {
  let checkedAt = Date.now();
  return new TransformStream<Uint8Array, Uint8Array>({
    async transform(chunk, controller) {
      if (Date.now() - checkedAt > SESSION_RECHECK_MS) {
        checkedAt = Date.now();
        const live = await database.session.count({ where: { sessionToken, expires: { gt: new Date() } } });
        if (live === 0) return controller.terminate();
      }
      controller.enqueue(chunk);
    },
  });
}

export async function serveTrpc(request: NextRequest): Promise<Response> {
  const context = await webContext();
  const { runtime } = context;
  // SameSite cookies are not enough: another port of the same host counts as the same site.
  const { origin } = new URL(runtime.config.publicUrl);
  if (request.method !== "GET" && request.headers.get("origin") !== origin) {
    return new Response(`Changes are accepted only from ${origin}.`, { status: 403 });
  }

  const response = await fetchRequestHandler({
    endpoint: "/api/trpc",
    req: request,
    router: appRouter,
    createContext: () => context,
  });
  response.headers.set("Cache-Control", "no-store, no-transform");
  if (!response.body || response.headers.get("content-type") !== "text/event-stream") return response;
  const sessionToken = request.cookies.get(sessionCookieName(runtime))?.value ?? "";
  return new Response(response.body.pipeThrough(whileSignedIn(runtime, sessionToken)), response);
}
