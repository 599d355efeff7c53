import { expect, test } from "vitest";
import { productForThisFile } from "@/test/product";
import { createRepository, feature, git, NODE_PROJECT, planOf, writeScript } from "@/test/repository";

const product = productForThisFile();

const ADD_A = writeScript(feature("a"));

test("a change that makes the runner exit before it counts anything is unverified", async () => {
  const { run } = await product.newTeam();
  const manifest = JSON.stringify({ scripts: { test: "node test/index.js" } });
  const index = 'require("../src/one.js"); require("./one.test.js");';
  const repository = createRepository({ ...NODE_PROJECT, "package.json": manifest, "test/index.js": index });
  const { tasks } = await run(repository, { agentCommand: "echo 'process.exit(0)' > src/one.js" });
  expect(tasks[0]).toMatchObject({ waitingFor: "approval", reason: expect.stringContaining("Unverified") });
});

test("a change that set-up overwrites before the checks waits for a person", async () => {
  const { run } = await product.newTeam();
  const plan = { ...planOf("a"), setup: ["echo 'module.exports = 1;' > src/one.js"] };
  const { tasks } = await run(createRepository(), {
    plan,
    agentCommand: "echo 'module.exports = 2;' > src/one.js",
  });
  expect(tasks[0]).toMatchObject({
    waitingFor: "approval",
    reason: expect.stringContaining("Set-up rewrote src/one.js"),
  });
});

test("line ends that git would normalise are no change of the agent's", async () => {
  const { run } = await product.newTeam();
  const repository = createRepository({ ...NODE_PROJECT, "dos.txt": "one\r\n" });
  repository.push({ ".gitattributes": "*.txt text\n" });
  await run(repository, { agentCommand: ADD_A });
  expect(git(repository.origin, "diff-tree", "-r", "--name-only", "trunk~", "trunk")).toBe(
    "src/a.js\ntest/a.test.js",
  );
});

test.each([
  ["settles it lands", "printf '\\0both' > logo.bin", { status: "landed" }],
  [
    "leaves it waits for a person",
    "true",
    { waitingFor: "approval", reason: expect.stringContaining("only one side") },
  ],
])("after a conflict without markers, an agent that %s", async (_, secondTry, outcome) => {
  const { api, start, stopped, checking } = await product.newTeam();
  const repository = createRepository({ ...NODE_PROJECT, "logo.bin": "\0first" });
  const id = await start(repository, {
    checks: ["test -f theirs.txt || sleep 3; node --test"],
    agentCommand: `${ADD_A}if [ $MILLWRIGHT_ATTEMPT = 1 ]; then printf '\\0ours' > logo.bin; else ${secondTry}; fi`,
  });
  await checking(id);
  repository.push({ "logo.bin": "\0theirs", "theirs.txt": "" });

  const [task] = (await stopped(id)).tasks;
  expect(task).toMatchObject({ attempts: 2, ...outcome });
  expect((await api.tasks.get({ id: task.id })).attempts[1].feedback).toContain(
    "There are no markers in logo.bin",
  );
});

test("a plan's wrong set-up is mended by editing the project's commands", async () => {
  const { api, run, stopped } = await product.newTeam();
  const halted = await run(createRepository(), {
    plan: { ...planOf("a"), setup: ["false"] },
    agentCommand: ADD_A,
  });
  expect(halted.haltReason).toBe("setup");
  await api.projects.update({ id: halted.project.id, commands: { setup: [] } });
  await api.missions.resume({ id: halted.id });
  expect((await stopped(halted.id)).status).toBe("completed");
});

test("a project that began empty keeps its first plan's set-up with its checks", async () => {
  const { run } = await product.newTeam();
  const repository = createRepository({});
  const commands = { setup: ["touch ready"], checks: ["test -f ready && node --test"] };
  await run(repository, { plan: { ...planOf("a"), ...commands }, agentCommand: ADD_A });
  await run(repository, { plan: planOf("b"), agentCommand: writeScript(feature("b")) });
  expect(repository.log()).toEqual(["Add a", "Add b"]);
});
