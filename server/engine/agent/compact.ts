import type { ModelMessage } from "ai";
import { byteLength } from "../budget";
import { clip, oneLine } from "../text";
import { callsOf, outputOf, resultsOf, subjectOf, type Turn, textOf } from "./turns";

/** A reply and all that answers it. Kept or folded whole, so that a call never loses its result. */
function exchangesOf(turns: Turn[]): Turn[][] {
  const exchanges: Turn[][] = [];
  for (const turn of turns) {
    if (turn.message.role === "assistant" || exchanges.length === 0) exchanges.push([]);
    exchanges.at(-1)?.push(turn);
  }
  return exchanges;
}

function digestOf(turn: Turn): string[] {
  if (turn.message.role === "user") return [`You were told: ${clip(textOf(turn), 4_000)}`];
  const said = textOf(turn);
  return [
    ...(said ? [`You said: ${oneLine(said, 400)}`] : []),
    ...callsOf(turn).map((call) => `${call.toolName}: ${subjectOf(call)}`),
    ...resultsOf(turn).map((result) => `  → ${oneLine(outputOf(result), 100)}`),
  ];
}

/**
 * The messages to send. Whenever the history outgrows `limitBytes`, its older two thirds are folded into a
 * digest. The folds depend only on the history, so between two of them each request extends the one before,
 * even across a restart, and the provider's cache keeps serving it.
 */
export function compact(turns: Turn[], limitBytes: number): ModelMessage[] {
  const [opening = [], ...exchanges] = exchangesOf(turns);
  const sizes = exchanges.map((exchange) => byteLength(exchange.map((turn) => turn.message)));

  let folded = 0;
  let keptBytes = 0;
  for (const [index, size] of sizes.entries()) {
    keptBytes += size;
    if (keptBytes <= limitBytes) continue;
    while (keptBytes > limitBytes / 3 && folded < index) keptBytes -= sizes[folded++] ?? 0;
  }

  const messages: ModelMessage[] = opening.map((turn) => turn.message);
  if (folded > 0) {
    const digest = clip(
      exchanges.slice(0, folded).flat().flatMap(digestOf).join("\n"),
      Math.floor(limitBytes / 5),
    );
    const content = `Your earlier steps, shortened. Your files are as you left them; read again what you need.\n\n${digest}`;
    messages.push({ role: "user", content });
  }
  return [
    ...messages,
    ...exchanges.slice(folded).flatMap((exchange) => exchange.map((turn) => turn.message)),
  ];
}
