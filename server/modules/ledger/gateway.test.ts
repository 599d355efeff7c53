import { expect, test } from "vitest";
import { KEY, type Reply, writes } from "@/test/model-server";
import { modelThat, productForThisFile } from "@/test/product";
import { createRepository, feature, planOf } from "@/test/repository";

const product = productForThisFile();

const addA = ({ turn }): Reply => (turn === 0 ? writes(feature("a")) : { say: "Done." });

test("six agents never pass a cap, halt with their work intact, and finish when it is raised", async () => {
  const { api, run, stopped } = await product.newTeam();
  const repository = createRepository();
  const server = await modelThat(({ turn, prompt }) => {
    const name = prompt.match(/Add (\w)/)[1];
    return {
      ...(turn < 2 ? writes({ [`${name}${turn}.txt`]: "note" }) : { say: "Done." }),
      outputTokens: 4000,
    };
  });
  const halted = await run(repository, {
    plan: planOf(..."abcdef"),
    concurrency: 6,
    budgetUsd: 0.5,
    model: server.model,
  });

  expect(halted).toMatchObject({ status: "halted", haltReason: "budget", spentMicros: server.bill.micros });
  expect(server.bill.micros).toBeLessThanOrEqual(500_000);
  expect(server.bill.micros).toBeGreaterThan(450_000);
  expect(Math.min(...server.requests.map((request) => request.body.max_tokens))).toBeGreaterThanOrEqual(1024);

  await api.missions.resume({ id: halted.id, budgetUsd: 5 });
  const mission = await stopped(halted.id);
  expect(mission.tasks.map((task) => `${task.status} ${task.attempts}`)).toEqual(Array(6).fill("landed 1"));
  expect(repository.files().filter((file) => file.endsWith(".txt"))).toHaveLength(12);
  expect(server.requests).toHaveLength(18);
});

test("a budget too small for one call spends nothing", async () => {
  const { run } = await product.newTeam();
  const server = await modelThat(addA);
  const mission = await run(createRepository(), { budgetUsd: 0.01, model: server.model });
  expect(mission).toMatchObject({ haltReason: "budget", spentMicros: 0 });
  expect(server.requests).toEqual([]);
});

test.each([
  ["reports no usage", { ...writes(feature("a")), omitUsage: true }],
  ["breaks off", { say: "Let me", breakOff: true }],
])("a reply that %s is booked at its reservation", async (_, firstReply) => {
  const { run, scope } = await product.newTeam();
  const server = await modelThat((request) => (server.requests.length === 1 ? firstReply : addA(request)));
  const mission = await run(createRepository(), { model: server.model });

  const [first] = await scope.db.ledgerEntry.findMany({ orderBy: { createdAt: "asc" } });
  expect(first.settledMicros).toBe(first.reservedMicros);
  expect(mission).toMatchObject({ status: "completed", usage: { unmeasuredCalls: 1 } });
  expect(mission.spentMicros).toBeGreaterThan(server.bill.micros);
});

test("a rate limit is waited out as told, and costs neither money nor an attempt", async () => {
  const { run } = await product.newTeam();
  const times = [];
  const server = await modelThat((request) =>
    times.push(performance.now()) === 1
      ? { error: { status: 429, headers: { "retry-after": "2" } } }
      : addA(request),
  );
  const mission = await run(createRepository(), { model: server.model });
  expect(times[1] - times[0]).toBeGreaterThan(1900);
  expect(mission).toMatchObject({
    spentMicros: server.bill.micros,
    usage: { calls: 2 },
    tasks: [{ status: "landed", attempts: 1 }],
  });
});

test("a wrong key is refused before anything is stored", async () => {
  const { api, run } = await product.newTeam();
  const server = await modelThat(addA);
  await expect(run(createRepository(), { model: { ...server.model, key: "wrong" } })).rejects.toThrow(
    "refused the key",
  );
  expect([(await api.missions.list({})).items, await api.projects.list()]).toEqual([[], []]);
});

test("a key that stops working halts the mission without showing the key, and a new one resumes it", async () => {
  const { api, run, stopped } = await product.newTeam();
  const server = await modelThat((request) =>
    server.requests.length === 2 ? { error: { status: 401, message: `Revoked: ${KEY}` } } : addA(request),
  );
  const halted = await run(createRepository(), { model: server.model });
  expect(halted.haltReason).toBe("provider");
  expect(halted.tasks[0].reason).toBe("The provider refused the key. It answered 401: Revoked: [key]");

  await expect(api.missions.resume({ id: halted.id, key: "wrong" })).rejects.toThrow("refused the key");
  await api.missions.resume({ id: halted.id, key: KEY });
  expect((await stopped(halted.id)).tasks).toMatchObject([{ status: "landed", attempts: 1 }]);
});
