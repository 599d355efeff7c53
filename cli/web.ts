// The web app's process. It shares nothing with the holder but the database.
import { once } from "node:events";
import http from "node:http";
import { REQUESTED_PATH_HEADER } from "@/server/api/web-paths";
import { shareRuntime } from "@/server/api/web-runtime";
import { loadConfig } from "@/server/core/config";
import type { StartMessage } from "@/server/core/supervise";
import { createRuntime } from "@/server/runtime";

const tell = (message: StartMessage) => new Promise((resolve) => process.send?.(message, resolve));

// Ctrl-C reaches the whole process group. The holder decides when this process ends.
process.on("SIGINT", () => {});
process.on("disconnect", () => process.exit(0));
if (!process.connected) process.exit(0);

const config = loadConfig(process.cwd(), process.env);
Object.assign(process.env, {
  NODE_ENV: "production",
  NEXT_TELEMETRY_DISABLED: "1",
  AUTH_URL: config.publicUrl,
});

async function prepareApp() {
  const { default: next } = await import("next");
  const app = next({ dir: config.installDir, hostname: "localhost", port: config.port });
  const [runtime] = await Promise.all([createRuntime(config, { migrate: false }), app.prepare()]);
  shareRuntime(runtime);
  return app.getRequestHandler();
}

const handler = prepareApp();
const { host, origin } = new URL(config.publicUrl);

async function serve(request: http.IncomingMessage, response: http.ServerResponse) {
  const path = request.url?.startsWith("/") ? request.url : "/";
  // Cookies and the origin check hold for the public address only, so any other name for this server leads there.
  if (request.headers.host !== host) return response.writeHead(307, { Location: `${origin}${path}` }).end();
  request.headers[REQUESTED_PATH_HEADER] = path;
  return (await handler)(request, response);
}

// A browser may take localhost to mean either address, so both must be ours.
for (const address of ["127.0.0.1", "::1"]) {
  const server = http.createServer(serve);
  try {
    await once(server.listen(config.port, address), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const hasNoIpv6 = address === "::1" && (code === "EADDRNOTAVAIL" || code === "EAFNOSUPPORT");
    if (hasNoIpv6) continue;
    const cause = code === "EADDRINUSE" ? "is taken by another program" : `cannot be opened (${code})`;
    await tell({ problem: `Port ${config.port} ${cause}. Choose another with --port.` });
    process.exit(1);
  }
}
await handler;
await tell("ready");
