import { LLMock } from "@copilotkit/aimock";
import { jsonSchema } from "ai";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort } from "@/test/command";
import { KEY } from "@/test/model-server";
import { modelThat } from "@/test/product";
import { openModel } from ".";

const tools = { bash: { description: "Run", inputSchema: jsonSchema({ type: "object", properties: {} }) } };
const ask = (model, ...messages) =>
  model.complete(
    { system: "Be brief.", tools, messages: [{ role: "user", content: "List the files" }, ...messages] },
    { maxOutputTokens: 2000, cacheKey: "task", signal: new AbortController().signal },
  );
const resultFor = ({ toolCallId }) => {
  return {
    role: "tool",
    content: [
      { type: "tool-result", toolCallId, toolName: "bash", output: { type: "text", value: "a.txt" } },
    ],
  };
};
const SONNET = { provider: "anthropic", name: "claude-sonnet-4-5" };

describe("against a stand-in that we did not write", () => {
  const mock = new LLMock({ port: 0, host: "127.0.0.1" });
  beforeAll(async () => {
    const usage = { prompt_tokens: 100, input_tokens: 100, completion_tokens: 10, output_tokens: 10 };
    mock.on(
      { predicate: (request) => request.messages.at(-1).role === "tool" },
      { content: "One file.", usage },
    );
    mock.onMessage("List the files", { toolCalls: [{ name: "bash", arguments: '{"command":"ls"}' }], usage });
    await mock.start();
  });
  afterAll(() => mock.stop());

  test.each([
    [SONNET, 450],
    [{ provider: "openai", name: "gpt-5" }, 225],
    [{ provider: "openai-compatible", name: "local", price: { input: 1, output: 2 } }, 120],
  ])("$provider calls a tool, takes its result, and is priced", async (choice, micros) => {
    const model = openModel({ ...choice, baseUrl: `${mock.url}/v1` }, "key");
    const first = await ask(model);
    const call = first.message.content.find((part) => part.type === "tool-call");
    expect(call).toMatchObject({ toolName: "bash", input: { command: "ls" } });
    expect(model.costMicros(first.usage)).toBe(micros);

    const second = await ask(model, JSON.parse(JSON.stringify(first.message)), resultFor(call));
    expect(second.message.content.at(-1)).toMatchObject({ type: "text", text: "One file." });
  });
});

test.each([SONNET, { provider: "openai-compatible", name: "local", price: { input: 1, output: 2 } }])(
  "cached tokens are counted once in the convention of $provider",
  async (choice) => {
    const server = await modelThat(() => ({ say: "Yes.", cachedTokens: 30 }));
    const { usage } = await ask(openModel({ ...choice, baseUrl: server.baseUrl }, KEY));
    expect(usage).toEqual({
      inputTokens: server.bill.promptTokens - 30,
      cacheReadTokens: 30,
      cacheWriteTokens: 0,
      outputTokens: 50,
    });
  },
);

test("each class of token has its own price", () => {
  const usage = { inputTokens: 100, cacheReadTokens: 900, cacheWriteTokens: 200, outputTokens: 10 };
  expect(openModel(SONNET, "key").costMicros(usage)).toBe(100 * 3 + 900 * 0.3 + 200 * 3.75 + 10 * 15);
});

test("a known model's name at an unknown address has no price", () => {
  const choice = { provider: "openai-compatible", name: "gpt-5", baseUrl: "http://127.0.0.1:1/v1" };
  expect(() => openModel(choice, null)).toThrow("price of gpt-5 is unknown");
});

test("Anthropic gets cache breakpoints on the instructions and on the ends of this request and the last", async () => {
  const server = await modelThat(() => ({ calls: [["bash", {}]] }));
  const model = openModel({ ...SONNET, baseUrl: server.baseUrl.replace("/v1", "") }, KEY);
  const history = [];
  for (let turn = 0; turn < 3; turn++) {
    const { message } = await ask(model, ...history);
    history.push(message, resultFor(message.content[0]));
  }
  const { system, messages } = server.requests[2].body;
  const isMarked = (blocks) => blocks.at(-1).cache_control?.type === "ephemeral";
  expect([system, ...messages.map(({ content }) => content)].map(isMarked)).toEqual([
    true,
    false,
    false,
    true,
    false,
    true,
  ]);
});

test.each([
  [{ status: 529, message: "Overloaded" }, "busy"],
  [{ status: 429, message: "insufficient_quota" }, "refused"],
  [{ status: 400, message: "prompt is too long" }, "too_long"],
  [{ status: 404, message: "model: none" }, "refused"],
  [{ status: 500 }, "unreachable"],
])("the answer %j counts as %s, and costs nothing", async (error, kind) => {
  const server = await modelThat(() => ({ error }));
  await expect(ask(openModel({ ...SONNET, baseUrl: server.baseUrl }, KEY))).rejects.toMatchObject({
    kind,
    mayBeBilled: false,
  });
  expect(server.requests).toHaveLength(1);
});

test("an overload inside a stream is waited out, and may be billed", async () => {
  const server = await modelThat(() => ({ say: "Let me", overloads: true }));
  await expect(ask(openModel({ ...SONNET, baseUrl: server.baseUrl }, KEY))).rejects.toMatchObject({
    kind: "busy",
    mayBeBilled: true,
  });
});

test("an address where nothing listens costs nothing", async () => {
  const model = openModel({ ...SONNET, baseUrl: `http://127.0.0.1:${await freePort()}` }, KEY);
  await expect(ask(model)).rejects.toMatchObject({ kind: "unreachable", mayBeBilled: false });
});

test("reasoning that an endpoint counts only in its total is booked as output", async () => {
  const server = await modelThat(() => ({ say: "Yes.", reasoningTokens: 4000 }));
  expect((await ask(openModel(server.model, KEY))).usage.outputTokens).toBe(4050);
});
