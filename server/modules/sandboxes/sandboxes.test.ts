import { expect, test, vi } from "vitest";
import { productForThisFile } from "@/test/product";
import { createRepository } from "@/test/repository";
import { requireSandbox } from ".";

const product = productForThisFile();

test("no mission starts without a sandbox, and a chosen kind never degrades by itself", async () => {
  const { runtime } = product;
  const { api, start } = await product.newTeam();
  const bubblewrap = vi.spyOn(runtime.sandboxes.bubblewrap, "probe").mockResolvedValue("Install it.");
  const landstrip = vi.spyOn(runtime.sandboxes.landstrip, "probe").mockResolvedValue("Update the kernel.");

  await expect(start(createRepository(), { agentCommand: "true" })).rejects.toThrow(
    /No sandbox works.*\nbubblewrap: Install it\.\nlandstrip: Update the kernel\./,
  );
  expect((await api.missions.list({})).items).toEqual([]);

  bubblewrap.mockResolvedValueOnce(null);
  landstrip.mockResolvedValue(null);
  expect(await requireSandbox(runtime)).toBe("bubblewrap");
  await expect(requireSandbox(runtime)).rejects.toThrow("millwright sandbox --use");

  await api.sandboxes.update({ sandbox: "landstrip" });
  expect(await requireSandbox(runtime)).toBe("landstrip");
  expect((await api.sandboxes.get()).hostLoopback).toBe(false);
});
