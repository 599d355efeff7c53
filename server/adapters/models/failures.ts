import { APICallError } from "ai";
import { messageOf } from "@/server/core/errors";
import { oneLine, storable } from "@/server/engine/text";
import { ModelFailure } from "@/server/ports/model";

const NEVER_CONNECTED =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|CONNECT_TIMEOUT|CERT|SELF_SIGNED|bad port/;
const TOO_LONG = /context[_ ](length|window|size)|prompt is too long|too many tokens|maximum context/i;
const NO_CREDIT = /insufficient_quota|credit balance|billing/i;
const OVERLOADED = /overloaded|rate.?limit/i;

export const KEY_REFUSED = "The provider refused the key.";

function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const { "retry-after-ms": milliseconds, "retry-after": after = "" } = headers;
  const candidates = [
    Number(milliseconds),
    Number(after || Number.NaN) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return candidates.find((delay) => delay >= 0);
}

/** An error and its causes, with their codes. An error inside a stream is a plain object. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return JSON.stringify(error) ?? "";
  const code = "code" in error ? ` ${error.code}` : "";
  return `${error.message}${code}${error.cause ? `: ${describe(error.cause)}` : ""}`;
}

/** Says what kind of failure it was, and whether it may have cost anything. */
export function classify(error: unknown, key: string | null): ModelFailure {
  const hideKey = (text: string) => storable(oneLine(key ? text.replaceAll(key, "[key]") : text, 400));
  const status = APICallError.isInstance(error) ? (error.statusCode ?? 0) : 0;

  if (!APICallError.isInstance(error) || status < 300) {
    const detail = hideKey(describe(error));
    if (OVERLOADED.test(detail)) return new ModelFailure("busy", `The provider is busy: ${detail}`, true);
    if (NEVER_CONNECTED.test(detail)) {
      const message = `Cannot reach the provider: ${hideKey(messageOf(error))}. Check its address.`;
      return new ModelFailure("unreachable", message, false);
    }
    return new ModelFailure("unreachable", `The provider's reply broke off: ${detail}`, true);
  }

  const said = `It answered ${status}: ${hideKey(error.message)}`;
  const body = `${error.message} ${error.responseBody}`;
  if (status === 401 || status === 403) return new ModelFailure("refused", `${KEY_REFUSED} ${said}`, false);
  if (status === 402 || (status < 500 && NO_CREDIT.test(body) && !OVERLOADED.test(body))) {
    return new ModelFailure("refused", `The provider's account is out of credit. ${said}`, false);
  }
  if (status === 404) {
    return new ModelFailure("refused", `The provider has no such model at that address. ${said}`, false);
  }
  if (status === 413 || (status === 400 && TOO_LONG.test(body)))
    return new ModelFailure("too_long", said, false);

  const delay = retryAfterMs(error.responseHeaders);
  if ([429, 503, 529].includes(status))
    return new ModelFailure("busy", `The provider is busy. ${said}`, false, delay);
  // A gateway that gave up waiting does not know what the model went on to do.
  if (error.isRetryable)
    return new ModelFailure("unreachable", `The provider failed. ${said}`, status === 504, delay);
  return new ModelFailure("refused", `The provider refused the request. ${said}`, false);
}
