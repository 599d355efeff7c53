import type { Config } from "@/server/core/config";
import type { SandboxKind } from "@/server/ports/sandbox";
import { withConnection } from "./client";

export function printLink(config: Config): Promise<void> {
  return withConnection(config, async (api) => {
    const { url, hasOwner } = await api.people.createLink.mutate();
    console.error(
      `This link ${hasOwner ? "resets the owner's password" : "creates the owner"}. It works once, within a day.`,
    );
    if (!(await api.holder.describe.query()).webUrl)
      console.error("Run `millwright start` before you open it.");
    console.log(url);
  });
}

export function configureSandbox(
  config: Config,
  options: { use?: SandboxKind; hostLoopback?: "on" | "off" },
) {
  return withConnection(config, async (api) => {
    if (options.use || options.hostLoopback) {
      const hostLoopback = options.hostLoopback && options.hostLoopback === "on";
      await api.sandboxes.update.mutate({ sandbox: options.use, hostLoopback });
    }
    const { sandbox, hostLoopback, kinds } = await api.sandboxes.get.query();
    console.log(`In use: ${sandbox ?? "none yet; the first mission picks one"}`);
    for (const { kind, fault } of kinds) console.log(`${kind}: ${fault ?? "works"}`);
    console.log(`Host loopback under landstrip: ${hostLoopback ? "on" : "off"}`);
  });
}
