// Git's smart HTTP protocol, version 0 and read-only, for the repositories that Millwright hosts.
import { Readable } from "node:stream";
import { found, Problem } from "@/server/core/errors";
import { may } from "@/server/core/permissions";
import { type Runtime, type Scope, scopeFor } from "@/server/core/scope";
import { actorForUser, checkPassword } from "@/server/modules/people";
import { openRepository } from "@/server/modules/projects";
import { refusal, streamed } from "./web-responses";
import { webRuntime } from "./web-runtime";

const SERVICE = "git-upload-pack";
/** A pkt-line, whose first four digits are its length in hexadecimal, and a flush. */
const SERVICE_ANNOUNCEMENT = `001e# service=${SERVICE}\n0000`;
const CHALLENGE = { "WWW-Authenticate": 'Basic realm="Millwright", charset="UTF-8"' };
/** A request only lists commits, at 50 bytes each. */
const MAX_REQUEST_BYTES = 8 * 1024 * 1024;

async function authenticate(runtime: Runtime, request: Request): Promise<Scope> {
  const encoded = /^Basic (.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
  const [, email, password] = /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, "base64").toString()) ?? [];
  const user = email && password ? await checkPassword(runtime, email, password) : null;
  const actor = user && (await actorForUser(runtime, user.id));
  if (!actor || !may(actor, "view")) {
    throw new Problem("unauthenticated", "Give the email address and password that you sign in with.");
  }
  return scopeFor(runtime, actor.teamId);
}

async function readBody({ body, headers }: Request): Promise<Buffer> {
  if (!body) throw new Problem("invalid", "The request is empty.");
  const isGzipped = headers.get("content-encoding") === "gzip";
  const plain = isGzipped ? body.pipeThrough(new DecompressionStream("gzip")) : body;
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of plain) {
      size += chunk.length;
      if (size > MAX_REQUEST_BYTES) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new Problem("invalid", "The request is damaged.", { cause });
  }
  if (size > MAX_REQUEST_BYTES) throw new Problem("invalid", "The request is too large.");
  return Buffer.concat(chunks);
}

async function* announced(references: Readable) {
  yield Buffer.from(SERVICE_ANNOUNCEMENT);
  yield* references;
}

async function answer(request: Request, [folder = "", ...rest]: string[]): Promise<Response> {
  const scope = await authenticate(webRuntime(), request);
  const id = /^([\w-]+)\.git$/.exec(folder)?.[1] ?? "";
  const project = found(await scope.db.project.findFirst({ where: { id, origin: "hosted" } }), "repository");

  const path = rest.join("/");
  const isListing = request.method === "GET" && path === "info/refs";
  const service = isListing ? new URL(request.url).searchParams.get("service") : path;
  if (service === "git-receive-pack") {
    throw new Problem("forbidden", "This repository is read-only: only checked changes land in it.");
  }
  if (service !== SERVICE) throw new Problem("not_found", "This address is for `git clone`.");

  const repository = await openRepository(scope, project);
  if (isListing) {
    const listing = Readable.from(announced(await repository.serveClone(null)));
    return streamed(listing, { "Content-Type": `application/x-${SERVICE}-advertisement` });
  }
  const pack = await repository.serveClone(await readBody(request));
  return streamed(pack, { "Content-Type": `application/x-${SERVICE}-result` });
}

/** `segments` are those of the path after /git. */
export function serveClone(request: Request, segments: string[]): Promise<Response> {
  return answer(request, segments).catch((error) => refusal(error, CHALLENGE));
}
