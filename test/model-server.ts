// A stand-in for a model provider on loopback. It speaks chat completions and Anthropic's messages.
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const KEY = "stand-in-key";
export const PRICE = { input: 3, output: 15 };

const OVERLOAD = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };

export interface Reply {
  say?: string;
  calls?: [tool: string, input: object | string][];
  outputTokens?: number;
  cachedTokens?: number;
  omitUsage?: boolean;
  /** Counted in the total alone, as some compatible endpoints do. */
  reasoningTokens?: number;
  /** Ends as the provider's content filter does. */
  filtered?: boolean;
  /** Ends as if the output limit had been reached. */
  cut?: boolean;
  /** Drops the connection in the middle of the stream. */
  breakOff?: boolean;
  /** Reports an overload inside a stream that began well, as Anthropic may. */
  overloads?: boolean;
  error?: { status: number; message?: string; headers?: Record<string, string> };
}

export interface Request {
  body: {
    messages: { role: string; content: unknown }[];
    tools?: unknown[];
    system?: unknown;
    max_tokens: number;
  };
  /** How many replies the conversation already holds. */
  turn: number;
  isPlanning: boolean;
  /** The conversation's first and latest message. */
  prompt: string;
  latest: string;
  /** Resolves if the caller hangs up before the reply. */
  abandoned: Promise<unknown>;
}

const textOf = (content) =>
  typeof content === "string"
    ? content
    : (content ?? []).map((part) => part.text ?? textOf(part.content)).join("");
const asJson = (input) => (typeof input === "string" ? input : JSON.stringify(input));

function chatEvents(reply: Reply, usage, id: string) {
  const tool_calls = reply.calls?.map(([name, input], index) => {
    return { index, id: `${id}-${index}`, type: "function", function: { name, arguments: asJson(input) } };
  });
  const flaw = (reply.cut && "length") || (reply.filtered && "content_filter");
  const finish_reason = flaw || (tool_calls ? "tool_calls" : "stop");
  const counts = {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output + (reply.reasoningTokens ?? 0),
    prompt_tokens_details: { cached_tokens: usage.cached },
  };
  return [
    { id, choices: [{ index: 0, delta: { role: "assistant", content: reply.say, tool_calls } }] },
    { id, choices: [{ index: 0, delta: {}, finish_reason }], usage: reply.omitUsage ? undefined : counts },
  ];
}

function anthropicEvents(reply: Reply, usage, id: string) {
  const said = reply.say
    ? [
        [
          { type: "text", text: "" },
          { type: "text_delta", text: reply.say },
        ],
      ]
    : [];
  const calls = (reply.calls ?? []).map(([name, input], index) => [
    { type: "tool_use", id: `${id}-${index}`, name, input: {} },
    { type: "input_json_delta", partial_json: asJson(input) },
  ]);
  // Anthropic counts cached tokens apart from the input, where chat completions count them as part of it.
  const counts = { input_tokens: usage.input - usage.cached, cache_read_input_tokens: usage.cached };
  const stop_reason = reply.cut ? "max_tokens" : reply.calls ? "tool_use" : "end_turn";
  return [
    { type: "message_start", message: { id, role: "assistant", usage: counts } },
    ...[...said, ...calls].flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } },
    { type: "message_stop" },
  ];
}

/** Answers each request with `script`, accepts only KEY, and keeps its own bill at PRICE. A token is four bytes. */
export async function startModelServer(script: (request: Request) => Reply | Promise<Reply>) {
  const requests: Request[] = [];
  const bill = { micros: 0, promptTokens: 0 };

  const server = http.createServer(async (incoming, response) => {
    const refuse = ({ status, message = "No.", headers }: NonNullable<Reply["error"]>) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ type: "error", error: { type: "error", message } }));

    const key = incoming.headers["x-api-key"] ?? incoming.headers.authorization?.replace("Bearer ", "");
    if (key !== KEY) return refuse({ status: 401, message: `Incorrect API key: ${key}` });
    if (incoming.method === "GET") return response.end('{"data":[]}');

    const body = JSON.parse(await text(incoming));
    const conversation = body.messages.filter((message) => message.role !== "system");
    const request = {
      body,
      turn: conversation.filter((message) => message.role === "assistant").length,
      isPlanning: JSON.stringify(body.tools ?? []).includes("submit_plan"),
      prompt: textOf(conversation[0].content),
      latest: textOf(conversation.at(-1).content),
      abandoned: once(response, "close"),
    };
    const id = `reply-${requests.push(request)}`;
    const reply = await script(request);
    if (reply.error) return refuse(reply.error);

    const input = Math.ceil(Buffer.byteLength(JSON.stringify([body.system, body.tools, body.messages])) / 4);
    const usage = {
      input,
      cached: reply.cachedTokens ?? 0,
      output: Math.min(reply.outputTokens ?? 50, body.max_tokens),
    };
    bill.promptTokens += input;
    bill.micros += input * PRICE.input + usage.output * PRICE.output;

    const events = (incoming.url.endsWith("/messages") ? anthropicEvents : chatEvents)(reply, usage, id);
    const stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (reply.breakOff) response.write(stream[0], () => response.destroy());
    else if (reply.overloads)
      response.end(`${stream.slice(0, 3).join("")}data: ${JSON.stringify(OVERLOAD)}\n\n`);
    else response.end(stream.join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    baseUrl,
    requests,
    bill,
    /** The model, as the API takes it and as the command line does. */
    model: { provider: "openai-compatible", name: "scripted", baseUrl, key: KEY, price: PRICE } as const,
    args: ["--model", "openai-compatible/scripted", "--price", `${PRICE.input},${PRICE.output}`],
    env: { OPENAI_COMPATIBLE_BASE_URL: baseUrl, OPENAI_COMPATIBLE_API_KEY: KEY },
    close: () => server.close().closeAllConnections(),
  };
}

/** A reply that writes files. */
export const writes = (files: Record<string, string>): Reply => ({
  calls: Object.entries(files).map(([path, content]) => ["write", { path, content }]),
});

/** A planner's reply, with one task for each id. */
export const plans = (title: string, ids: string[], more = {}): Reply => {
  const tasks = ids.map((id) => ({
    id,
    title: `Add ${id}`,
    description: `Add ${id}.`,
    acceptanceCriteria: [`${id} works`],
  }));
  return { calls: [["submit_plan", { title, tasks, ...more }]] };
};

/** A reply that never comes. */
export const hangs = (request: Request): Promise<Reply> =>
  request.abandoned.then(() => ({ error: { status: 500 } }));
