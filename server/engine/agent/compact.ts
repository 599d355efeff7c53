import type { ModelMessage } from "ai";
import { byteLength } from "../budget";
import { clip, oneLine, paragraphs } from "../text";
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

const speakerOf = (turn: Turn) => (turn.message.role === "user" ? "You were told" : "You said");

function inBrief(turn: Turn): string[] {
  const said = turn.message.role === "user" ? clip(textOf(turn), 4_000) : oneLine(textOf(turn), 400);
  return [
    ...(said ? [`${speakerOf(turn)}: ${said}`] : []),
    ...callsOf(turn).map((call) => `${call.toolName}: ${subjectOf(call)}`),
    ...resultsOf(turn).map((result) => `  → ${oneLine(outputOf(result), 100)}`),
  ];
}

function inFull(turn: Turn): string[] {
  return [
    ...(textOf(turn) ? [`${speakerOf(turn)}: ${textOf(turn)}`] : []),
    ...callsOf(turn).map((call) => `You called ${call.toolName} with ${JSON.stringify(call.input)}`),
    ...resultsOf(turn).map((result) => `<tool-output>\n${outputOf(result)}\n</tool-output>`),
  ];
}

/**
 * Even the latest steps are retold as text and not kept as replies,
 * because Anthropic refuses a reply's thinking once anything before it has changed.
 */
function digestOf(older: Turn[][], latest: Turn[][], limitBytes: number): ModelMessage {
  const content = paragraphs(
    "This is a record of your work so far, with its older steps shortened. Your files are as you left them.",
    clip(older.flat().flatMap(inBrief).join("\n"), Math.floor(limitBytes / 5)),
    clip(latest.flat().flatMap(inFull).join("\n"), Math.floor(limitBytes / 2)),
    "That is the end of the record. Go on with the task.",
  );
  return { role: "user", content };
}

/**
 * The messages to send. Whenever the history outgrows `limitBytes`, it is folded into a digest that keeps its
 * latest third in full. The folds depend only on the history, so between two of them each request extends the
 * one before, even across a restart, and the provider's cache keeps serving it.
 */
export function compact(turns: Turn[], limitBytes: number): ModelMessage[] {
  const [opening = [], ...exchanges] = exchangesOf(turns);
  const messagesOf = (some: Turn[]) => some.map((turn) => turn.message);
  const sizes = exchanges.map((exchange) => byteLength(messagesOf(exchange)));

  let shortened = 0;
  let folded = 0;
  let fullBytes = 0;
  for (const [index, size] of sizes.entries()) {
    fullBytes += size;
    if (fullBytes <= limitBytes) continue;
    while (fullBytes > limitBytes / 3 && shortened < index) fullBytes -= sizes[shortened++] ?? 0;
    folded = index + 1;
  }

  const digest =
    folded > 0
      ? [digestOf(exchanges.slice(0, shortened), exchanges.slice(shortened, folded), limitBytes)]
      : [];
  return [...messagesOf(opening), ...digest, ...messagesOf(exchanges.slice(folded).flat())];
}
