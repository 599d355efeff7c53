// Git's own HTTP backend on loopback, behind one login.
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export async function serveGit(root: string, login: string) {
  const server = http.createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(login)}`) {
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    }
    const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
    const backend = spawn("git", ["http-backend"], {
      env: {
        PATH: process.env.PATH,
        PATH_INFO,
        QUERY_STRING,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: request.headers["git-protocol"] as string,
        REMOTE_USER: "owner",
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"],
      },
    });
    request.pipe(backend.stdin);
    const answer = await buffer(backend.stdout);
    const bodyStart = answer.indexOf("\r\n\r\n");
    const lines = answer.toString("latin1", 0, bodyStart).split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status, 10), headers).end(answer.subarray(bodyStart + 4));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
