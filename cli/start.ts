import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Config, configToEnv } from "@/server/core/config";
import { Problem } from "@/server/core/errors";
import { supervise } from "@/server/core/supervise";
import { connectIfHeld } from "./client";
import { type Holding, holdDataFolder } from "./holder/hold";
import { lifetime } from "./holder/lifetime";

const TAKE_OVER_PATIENCE_MS = 30_000;

/** Takes the data folder. A temporary holder makes way, and its clients carry on with this server. */
async function takeOver(config: Config): Promise<Holding> {
  const deadline = Date.now() + TAKE_OVER_PATIENCE_MS;
  while (Date.now() < deadline) {
    const holding = await holdDataFolder(config);
    if (holding) return holding;

    const connection = await connectIfHeld(config);
    const holder = await connection?.api.holder.describe.query().catch(() => null);
    if (holder?.webUrl) {
      await connection?.close();
      const advice = "Use that one, or name another folder with --data.";
      throw new Problem(
        "conflict",
        `Millwright already runs on ${config.dataDir}, at ${holder.webUrl}. ${advice}`,
      );
    }
    await connection?.api.holder.makeWay.mutate().catch(() => {});
    await (connection?.lost ?? sleep(50));
  }
  throw new Problem(
    "conflict",
    `Another process holds ${config.dataDir} and does not answer. Stop it, and try again.`,
  );
}

async function serve(config: Config, { runtime }: Holding, { end, ended }: ReturnType<typeof lifetime>) {
  const [{ serveHolder }, { callerFor }] = await Promise.all([
    import("./holder/serve"),
    import("@/server/api/root"),
  ]);
  // The web app comes first, so that a taken port stops the start before any work has begun.
  const web = await supervise("web app", path.join(config.installDir, "dist", "web.js"), {
    cwd: config.installDir,
    env: { ...process.env, ...configToEnv(config) },
  });
  const served = await serveHolder(runtime, { webUrl: config.publicUrl, end });
  const api = callerFor({ runtime, actor: served.actor });

  console.log(`Millwright is running at ${config.publicUrl}, with its data in ${config.dataDir}.`);
  const { findOwner } = await import("@/server/modules/people");
  if (!(await findOwner(runtime))) {
    console.log(
      `\nOpen this one-time link to create the owner:\n\n  ${(await api.people.createLink()).url}\n`,
    );
  }
  const { requireSandbox } = await import("@/server/modules/sandboxes");
  await requireSandbox(runtime).catch((error) => console.error(`No mission can run yet. ${error.message}`));

  await ended;
  await Promise.all([served.stop(), web.stop()]);
}

export async function start(config: Config): Promise<void> {
  const life = lifetime();
  const holding = await takeOver(config);
  try {
    await serve(config, holding, life);
  } finally {
    await holding.release();
  }
}
