import fs from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeEach, describe, expect, test } from "vitest";
import { freePort, newInstallation, occupyPort } from "@/test/command";
import { hangs, plans, writes } from "@/test/model-server";
import { childrenOf, isAlive, processesWith, uniqueSleep } from "@/test/processes";
import { modelThat } from "@/test/product";
import {
  createRepository,
  feature,
  planOf,
  removeTemporaryFolders,
  writeFiles,
  writeScript,
} from "@/test/repository";

const ADD_A = ["--agent-command", writeScript(feature("a"))];
const addA = ({ turn }) => (turn === 0 ? writes(feature("a")) : { say: "Done." });

let millwright: ReturnType<typeof newInstallation>;
let repository: ReturnType<typeof createRepository>;

beforeEach(() => {
  millwright = newInstallation();
  repository = createRepository();
});
afterEach(async () => {
  await millwright.stop();
  await expect.poll(millwright.databasePid).toBeUndefined();
});
afterAll(removeTemporaryFolders);

const planArgs = (...ids: string[]) => [...millwright.planArgs(repository, planOf(...ids)), "--yes"];

async function startServer() {
  const server = millwright.start(["start", "--port", await freePort()]);
  await expect.poll(() => server.output.stdout).toContain("/setup?token=");
  return server;
}

/** Starts a mission whose model saves one turn, and hangs the first time that it is asked for the second. */
async function startAndHang() {
  const model = await modelThat((request) => (model.requests.length === 2 ? hangs(request) : addA(request)));
  const command = millwright.start([...planArgs("a"), ...model.args], model.env);
  await expect.poll(() => model.requests.length).toBe(2);

  async function expectLandedOnce(result) {
    expect(result).toMatchObject({ exitCode: 0, report: { tasks: [{ status: "landed", attempts: 1 }] } });
    expect(repository.log()).toEqual(["Start", "Add a"]);
    expect(
      model.requests.map((request) => request.turn),
      "a settled call was repeated",
    ).toEqual([0, 1, 1]);
  }
  return { command, model, expectLandedOnce };
}

test("a goal is planned, waits for approval, lands after --resume --yes, and leaves no process", async () => {
  millwright = newInstallation(`a data folder whose path is far too long for a socket ${"x".repeat(60)}`);
  const model = await modelThat((request) => (request.isPlanning ? plans("Add a", ["a"]) : addA(request)));
  const first = await millwright.run(
    [
      "run",
      "Add a",
      "--repo",
      path.relative(millwright.home, repository.origin),
      "--target",
      "trunk",
      "--json",
      ...model.args,
    ],
    model.env,
  );
  expect(first).toMatchObject({ exitCode: 1, report: { mission: { status: "awaiting_approval" } } });
  expect(first.stderr).toContain("- a works");

  // Neither the options nor the key are given again.
  const second = await millwright.run(["run", "--resume", "--yes", "--json"]);
  expect(second.exitCode).toBe(0);
  expect(second.report).toEqual({
    mission: { id: first.report.mission.id, status: "completed", haltReason: null },
    tasks: [
      {
        id: "a",
        status: "landed",
        attempts: 1,
        commit: expect.stringMatching(/^[0-9a-f]{40}$/),
        reason: null,
      },
    ],
    spendUsd: model.bill.micros / 1e6,
  });
  expect(second.stderr).toMatch(/a {2}write src\/a\.js[\s\S]*a {2}running npm test[\s\S]*a {2}landed as/);
  expect(millwright.databasePid()).toBeUndefined();
});

test("a budget halt says how to go on, and --resume --budget does", async () => {
  const model = await modelThat(addA);
  const halted = await millwright.run([...planArgs("a"), ...model.args, "--budget", "0.01"], model.env);
  expect(halted).toMatchObject({ exitCode: 1, report: { mission: { haltReason: "budget" }, spendUsd: 0 } });
  expect(halted.stderr).toContain("--resume --budget");
  expect((await millwright.run(["run", "--resume", "--budget", "1"])).exitCode).toBe(0);
});

test("a dry run shows checks, target, budget and plan, and changes nothing", async () => {
  const model = await modelThat(addA);
  const args = planArgs("a").filter((arg) => arg !== "--json");
  const { exitCode, stdout } = await millwright.run([...args, ...model.args, "--dry-run"], model.env);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/Target +trunk[\s\S]*Budget +\$10\.00[\s\S]*Check +npm test[\s\S]*a: Add a/);
  expect([model.requests, repository.log()]).toEqual([[], ["Start"]]);
  expect((await millwright.run(["run", "--resume"])).stderr).toContain("no mission to resume");
});

test("bad input gets one message with its cause, and exit code 2", async () => {
  const model = await modelThat(addA);
  const withPlan = (plan) => [...millwright.planArgs(repository, plan), ...ADD_A];
  const server = await startServer();
  const cases: [string[], RegExp, object?][] = [
    [["run", "Go", "--repo", "nowhere", ...ADD_A], /no repository at .*nowhere\. Check the path/],
    [["run", "Go", "--repo", millwright.home, ...ADD_A], /is not a git repository/],
    [
      ["run", "Go", "--repo", `${repository.checkout}/src`, ...ADD_A],
      /It lies inside .*sample, so name that/,
    ],
    [["run", "Go", "--repo", repository.origin], /No model is connected/],
    [["run", "--repo", repository.origin, ...ADD_A], /Give a goal/],
    [[...planArgs("a"), ...ADD_A, "--target", "a..b"], /not a name that git allows/],
    [[...planArgs("a"), ...ADD_A, "--target", "trunk/x"], /cannot have a branch trunk\/x beside trunk/],
    [[...planArgs("a"), ...ADD_A, "--budget", "1,50"], /plain number/],
    [
      [...planArgs("a"), ...model.args],
      /refused the key/,
      { ...model.env, OPENAI_COMPATIBLE_API_KEY: "wrong" },
    ],
    [
      [...planArgs("a"), "--model", "openai-compatible/unheard-of"],
      /price of unheard-of is unknown.*--price/,
      model.env,
    ],
    [[...planArgs("a"), "--model", "anthropic/claude-sonnet-4-5"], /ANTHROPIC_API_KEY/],
    [withPlan('{\n"title": "x",\n}'), /not valid JSON on line 3/],
    [withPlan(planOf({ id: "a", dependsOn: ["z"] })), /"a" depends on "z"/],
    [["run", "--resume", "--check", "true"], /keeps what it was started with/],
    [["start", "--port", "many"], /whole number from 1 to 65535/],
    [["start", "--port", await freePort()], /already runs .* at http:\/\/localhost/],
  ];
  for (const [args, message, env] of cases) {
    const { exitCode, stdout, stderr } = await millwright.run(args, env);
    expect({ exitCode, stdout, stderr }).toEqual({
      exitCode: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
    expect(stderr.trim().split("\n").length, stderr).toBeLessThanOrEqual(2);
  }
  expect(model.requests).toEqual([]);
  expect(server.output.stderr).toBe("");
});

test("--resume corrects an address, and sends a key only to the address that came with it", async () => {
  const [wrong, right] = [await modelThat(() => ({ error: { status: 404 } })), await modelThat(addA)];
  const halted = await millwright.run([...planArgs("a"), ...wrong.args], wrong.env);
  expect(halted.report.mission.haltReason).toBe("provider");
  expect((await millwright.run(["run", "--resume"], right.env)).exitCode).toBe(0);
  expect(wrong.requests).toHaveLength(1);
});

test("--resume leaves an older mission alone when the latest has finished", async () => {
  const model = await modelThat(addA);
  await millwright.run([...planArgs("b"), ...model.args, "--budget", "0"], model.env);
  const { report } = await millwright.run([...planArgs("a"), ...ADD_A]);
  expect((await millwright.run(["run", "--resume", "--json", "--budget", "5"])).report).toEqual(report);
  expect(model.requests).toEqual([]);
});

test("a folder with somebody's files is refused as the data folder, and left as it is", async () => {
  writeFiles(millwright.data, { "sandboxes/notes.txt": "mine" });
  const result = await millwright.run([...planArgs("a"), ...ADD_A]);
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("holds other files") });
  expect(fs.readdirSync(millwright.data, { recursive: true })).toEqual(["sandboxes", "sandboxes/notes.txt"]);
});

test("a taken port is named, and nothing stays running", async () => {
  const { port, free } = await occupyPort();
  const result = await millwright.run(["start", "--port", port]);
  await free();
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`Port ${port} is taken`) });
  expect(millwright.databasePid()).toBeUndefined();
});

describe("it survives", () => {
  test("kill -9 of the worker while the command watches", async () => {
    const { command, expectLandedOnce } = await startAndHang();
    process.kill(millwright.holderPid(), "SIGKILL");
    await expectLandedOnce(await command.finished);
  });

  test("kill -9 of every process, and books the call that was open", async () => {
    const { command, model, expectLandedOnce } = await startAndHang();
    const [holder, database] = [millwright.holderPid(), millwright.databasePid()];
    command.signal("SIGKILL");
    for (const pid of [holder, database]) process.kill(pid, "SIGKILL");

    const resumed = await millwright.run(["run", "--resume", "--json"]);
    await expectLandedOnce(resumed);
    expect(resumed.report.spendUsd).toBeGreaterThan(model.bill.micros / 1e6);
  });

  test("kill -9 of the database under a live worker", async () => {
    const model = await modelThat((request) => {
      if (model.requests.length === 2) process.kill(millwright.databasePid(), "SIGKILL");
      return addA(request);
    });
    const result = await millwright.run([...planArgs("a"), ...model.args], model.env);
    expect(result).toMatchObject({ exitCode: 0, report: { tasks: [{ status: "landed", attempts: 1 }] } });
    expect(model.requests, "a reply that had arrived was asked for again").toHaveLength(2);
  });

  test("kill -9 of a worker that is still starting", async () => {
    const command = millwright.start([...planArgs("a"), ...ADD_A]);
    await expect.poll(millwright.databasePid).toBeDefined();
    process.kill(millwright.holderPid(), "SIGKILL");
    expect((await command.finished).exitCode).toBe(0);
  });

  test("a machine that sleeps for longer than a lease lasts", async () => {
    const { command, expectLandedOnce } = await startAndHang();
    const holder = millwright.holderPid();
    process.kill(-holder, "SIGSTOP");
    await new Promise((resolve) => setTimeout(resolve, 11_000));
    process.kill(-holder, "SIGCONT");
    await expectLandedOnce(await command.finished);
  });

  test("a server that takes the data folder over from a command's own worker", async () => {
    const { command, expectLandedOnce } = await startAndHang();
    await startServer();
    await expectLandedOnce(await command.finished);
  });
});

test("Ctrl-C pauses a mission, and --resume takes it up", async () => {
  const { command, expectLandedOnce } = await startAndHang();
  command.signal("SIGINT");
  expect(await command.finished).toMatchObject({ exitCode: 130, report: { mission: { status: "paused" } } });
  expect(millwright.databasePid()).toBeUndefined();
  await expectLandedOnce(await millwright.run(["run", "--resume", "--json"]));
});

test("a command's own worker runs no mission but its clients'", async () => {
  const { command, model } = await startAndHang();
  command.signal("SIGKILL");
  await model.requests[1].abandoned;

  const other = await millwright.run([
    ...millwright.planArgs(createRepository(), planOf("a")),
    "--yes",
    ...ADD_A,
  ]);
  expect(other.exitCode).toBe(0);
  expect(model.requests).toHaveLength(2);
});

test.each(["SIGINT", "SIGKILL"])(
  "%s to the server leaves no process behind, a sandbox's included",
  async (signal) => {
    const server = await startServer();
    const sleep = uniqueSleep();
    // Split in two, so that only the sleep itself has it on its command line.
    const command = millwright.start([...planArgs("a"), "--agent-command", sleep.replace(" ", " ''")]);
    await expect.poll(() => processesWith(sleep)).not.toEqual([]);
    command.signal("SIGKILL");
    const children = [millwright.databasePid(), ...processesWith(sleep), ...childrenOf(server.pid)];

    process.kill(signal === "SIGINT" ? -server.pid : server.pid, signal);
    const { exitCode } = await server.finished;
    expect(exitCode).toBe(signal === "SIGINT" ? 0 : null);
    await expect.poll(() => children.filter(isAlive)).toEqual([]);
  },
);

test("only the folder's user can reach the holder and the keys", async () => {
  await startServer();
  const modeOf = (name) => (fs.statSync(path.join(millwright.data, name)).mode & 0o777).toString(8);
  expect([".", "run", "run/holder.sock", "master.key"].map(modeOf)).toEqual(["700", "700", "600", "600"]);
});
