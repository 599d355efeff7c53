import { Readable } from "node:stream";
import { isProblem, type Problem } from "@/server/core/errors";

const STATUSES: Partial<Record<Problem["kind"], number>> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
};

export function streamed(body: Readable, headers: Record<string, string>): Response {
  return new Response(Readable.toWeb(body) as ReadableStream, {
    headers: { ...headers, "Cache-Control": "no-store" },
  });
}

/** Answers a Problem in plain text, which both git and a browser show. Throws anything else. */
export function refusal(error: unknown, headers: Record<string, string> = {}): Response {
  if (!isProblem(error)) throw error;
  return new Response(`${error.message}\n`, {
    status: STATUSES[error.kind] ?? 503,
    headers: { ...headers, "Content-Type": "text/plain; charset=utf-8" },
  });
}
