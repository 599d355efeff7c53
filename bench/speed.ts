// How long people wait for the platform, with agents and models that take no time themselves.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@/cli/client";
import { loadConfig } from "@/server/core/config";
import { freePort, newInstallation } from "@/test/command";
import { hangs, startModelServer, writes } from "@/test/model-server";
import { processesWith, uniqueSleep } from "@/test/processes";
import {
  createRepository,
  feature,
  NODE_PROJECT,
  planOf,
  removeTemporaryFolders,
  writeScript,
} from "@/test/repository";
import { report } from "./report";

const millwright = newInstallation();
const ADD_A = ["--yes", "--agent-command", writeScript(feature("a"))];

async function until(condition: () => unknown) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `Gave up waiting for ${condition}`);
    await sleep(5);
  }
}

async function seconds(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

async function medianOfThree(measure: () => Promise<number>) {
  return [await measure(), await measure(), await measure()].sort((a, b) => a - b)[1];
}

function timeRun(repository, plan, more: string[], env = {}) {
  return seconds(async () => {
    const { exitCode, stderr } = await millwright.run(
      [...millwright.planArgs(repository, plan), ...more],
      env,
    );
    assert.equal(exitCode, 0, stderr);
  });
}

const oneTask = (files = NODE_PROJECT) => timeRun(createRepository(files), planOf("a"), ADD_A);

async function startServer() {
  const server = millwright.start(["start", "--port", await freePort()]);
  await until(() => server.output.stdout.includes("is running"));
  return server;
}

report("one task, no server, new data folder", await oneTask(), "s");
report("one task, no server", await medianOfThree(oneTask), "s");

let server: Awaited<ReturnType<typeof startServer>>;
report("millwright start, until it serves", await seconds(async () => (server = await startServer())), "s");
report("one task, server running", await medianOfThree(oneTask), "s");

const manyFiles = Array.from({ length: 5_000 }, (_, index) => [
  `lib/${index % 70}/${index}.js`,
  `// ${index}\n`.repeat(300),
]);
report(
  "one task in 5,000 files, server running",
  await oneTask({ ...NODE_PROJECT, ...Object.fromEntries(manyFiles) }),
  "s",
);

for (const count of [40, 200]) {
  const plan = planOf(...Array.from({ length: count }, (_, index) => `t${index}`));
  const agent = [
    "--yes",
    "--concurrency",
    "8",
    "--check",
    "true",
    "--agent-command",
    'echo 1 > "$MILLWRIGHT_TASK_ID.txt"',
  ];
  report(
    `${count} tasks with an empty check, per task`,
    (1000 * (await timeRun(createRepository(), plan, agent))) / count,
    "ms",
  );
}

const chatty = await startModelServer(({ turn }) =>
  turn < 100 ? writes({ [`note-${turn}.txt`]: "note" }) : { say: "Done." },
);
report(
  "100 agent turns that write a file, per turn",
  10 * (await timeRun(createRepository(), planOf("a"), ["--yes", ...chatty.args], chatty.env)),
  "ms",
);
chatty.close();

const connection = await connect(loadConfig(process.cwd(), { MILLWRIGHT_DATA: millwright.data }));
const { missions } = connection.api;
const stuck = await startModelServer(hangs);
const begin = (agent) =>
  missions.start.mutate({
    location: createRepository().origin,
    plan: planOf("a"),
    approvePlan: true,
    ...agent,
  });

const calling = await begin({ model: stuck.model });
await until(() => stuck.requests.length === 1);
const pause = () => Promise.all([missions.pause.mutate({ ids: [calling.id] }), stuck.requests[0].abandoned]);
report("pause, until the model call has ended", await seconds(pause), "s", { atMost: 2 });

const agentCommand = uniqueSleep();
const sleeping = await begin({ agentCommand });
await until(() => processesWith(agentCommand).length > 0);
const cancel = () =>
  missions.cancel
    .mutate({ ids: [sleeping.id] })
    .then(() => until(() => processesWith(agentCommand).length === 0));
report("cancel, until the agent's processes are gone", await seconds(cancel), "s", { atMost: 2 });

await missions.resume.mutate({ id: calling.id });
await until(() => stuck.requests.length === 2);
server.signal("SIGKILL");
const restart = () => startServer().then(() => until(() => stuck.requests.length === 3));
report("kill -9 and restart, until the agent calls its model again", await seconds(restart), "s", {
  atMost: 15,
});

stuck.close();
await millwright.stop();
removeTemporaryFolders();
