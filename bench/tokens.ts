// What the platform itself puts into prompts, measured at a scripted model's end of Anthropic's protocol.
import assert from "node:assert/strict";
import { newInstallation } from "@/test/command";
import { KEY, type Reply, type Request, startModelServer, writes } from "@/test/model-server";
import { createRepository, NODE_PROJECT, planOf, removeTemporaryFolders } from "@/test/repository";
import { report } from "./report";

const millwright = newInstallation();

async function runMission(args: string[], script: (request: Request) => Reply) {
  const server = await startModelServer(script);
  const env = { ANTHROPIC_BASE_URL: server.baseUrl, ANTHROPIC_API_KEY: KEY };
  const result = await millwright.run(
    [...args, "--model", "anthropic/claude-sonnet-4-5", "--yes", "--budget", "100"],
    env,
  );
  server.close();
  assert.equal(result.exitCode, 0, result.stderr);
  return server;
}

const read = (...paths: string[]): Reply => ({ calls: paths.map((path) => ["read", { path }]) });
const RUN_TESTS: Reply = { calls: [["bash", { command: "npm test" }]] };

const SLUGIFY = `/** Turns text into lower-case words joined by hyphens, for use in a URL. */
module.exports = function slugify(text) {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join("-");
};
`;
const SLUGIFY_TEST = `const assert = require("node:assert");
const test = require("node:test");
const slugify = require("../src/slugify.js");

test("joins words", () => assert.equal(slugify("Hello, World!"), "hello-world"));
test("trims separators", () => assert.equal(slugify("  --a   b--  "), "a-b"));
test("drops accents", () => assert.equal(slugify("Crème brûlée"), "creme-brulee"));
test("handles empty text", () => assert.equal(slugify(""), ""));
`;

/** The script works as a careful model would: it reads first, makes one mistake, sees it in the tests, and mends it. */
async function slugify() {
  const task = {
    id: "slugify",
    title: "Add a slugify function",
    description:
      "Add src/slugify.js, a CommonJS module that exports slugify(text), with node:test tests in test/slugify.test.js.",
    acceptanceCriteria: [
      'slugify("Hello, World!") is "hello-world"',
      "Accents are dropped",
      "Empty text gives empty text",
    ],
    writes: ["src/slugify.js", "test/slugify.test.js"],
  };
  const planner: Reply[] = [
    read("package.json", "src/one.js", "test/one.test.js"),
    { calls: [["submit_plan", { title: task.title, tasks: [task] }]] },
  ];
  const fix = {
    path: "src/slugify.js",
    old: "text.toLowerCase()",
    new: 'text.normalize("NFD").replace(/\\p{M}/gu, "").toLowerCase()',
  };
  const developer: Reply[] = [
    { calls: [["search", { pattern: "slug" }], ...read("src/one.js", "test/one.test.js").calls] },
    writes({ "src/slugify.js": SLUGIFY, "test/slugify.test.js": SLUGIFY_TEST }),
    RUN_TESTS,
    { say: "Accents have to be separated from their letters first.", calls: [["edit", fix]] },
    RUN_TESTS,
    { say: "slugify turns text into hyphenated lower-case words, without accents." },
  ];

  const repository = createRepository();
  const { requests, bill } = await runMission(
    ["run", "add a slugify function with tests", "--repo", repository.origin, "--target", repository.branch],
    ({ isPlanning, turn }) => (isPlanning ? planner : developer)[turn],
  );
  assert.deepEqual(repository.log(), ["Start", task.title]);
  report("slugify, goal to landing: model calls", requests.length, "", { atMost: 12 });
  report("slugify, goal to landing: prompt tokens", bill.promptTokens, "", { atMost: 28_000 });
}

/** A request in the order in which Anthropic caches it, with the offset at which each breakpoint lies. */
function cacheView({ body }: Request) {
  let bytes = Buffer.from(JSON.stringify(body.tools));
  const breakpoints = [];
  for (const { cache_control, ...block } of [
    body.system,
    ...body.messages.map((message) => message.content),
  ].flat()) {
    bytes = Buffer.concat([bytes, Buffer.from(JSON.stringify(block))]);
    if (cache_control) breakpoints.push(bytes.length);
  }
  return { bytes, breakpoints };
}

/** Counts only a prefix that an earlier request ended with a breakpoint, since only that can be read from the cache. */
async function cachedShare(name: string, fileBytes: number) {
  const source = (index: number) => `exports.value = ${index};\n`.repeat(fileBytes / 20);
  const files = Object.fromEntries(
    Array.from({ length: 30 }, (_, index) => [`lib/${index}.js`, source(index)]),
  );
  const repository = createRepository({ ...NODE_PROJECT, ...files });
  let turn = -1;
  const { requests } = await runMission(millwright.planArgs(repository, planOf("a")), () => {
    turn++;
    if (turn === 29) return { say: "Done." };
    return turn % 4 === 3 ? writes({ [`lib/new-${turn}.js`]: source(turn) }) : read(`lib/${turn}.js`);
  });
  assert.equal(requests.length, 30);

  const cache: Buffer[] = [];
  let [repeated, total] = [0, 0];
  for (const { bytes, breakpoints } of requests.map(cacheView)) {
    const hits = cache.filter((prefix) => prefix.equals(bytes.subarray(0, prefix.length)));
    repeated += Math.max(0, ...hits.map((prefix) => prefix.length));
    total += bytes.length;
    cache.push(...breakpoints.map((end) => bytes.subarray(0, end)));
  }
  const folds = new Set(requests.map(({ body }) => body.messages[0].content[1]?.text).filter(Boolean)).size;
  report(`30 turns on ${name}, ${folds} compactions: cached prefix`, (100 * repeated) / total, "%", {
    atLeast: 85,
  });
}

await slugify();
await cachedShare("2 KB files", 2_000);
await cachedShare("16 KB files", 16_000);
removeTemporaryFolders();
