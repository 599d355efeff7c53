import { z } from "zod";
import { Problem } from "@/server/core/errors";
import { procedure, router } from "@/server/core/trpc";
import { SANDBOX_KINDS } from "@/server/ports/sandbox";
import { readInstallation } from ".";

const kindSchema = z.enum(SANDBOX_KINDS);

export const sandboxesRouter = router({
  get: procedure("operate", "Show which sandbox is in use and which would work")
    .output(
      z.object({
        /** Null until the first mission picks one. */
        sandbox: kindSchema.nullable(),
        hostLoopback: z.boolean(),
        kinds: z.array(z.object({ kind: kindSchema, fault: z.string().nullable() })),
      }),
    )
    .query(async ({ ctx: { runtime } }) => {
      const probes = SANDBOX_KINDS.map(async (kind) => ({
        kind,
        fault: await runtime.sandboxes[kind].probe(),
      }));
      return { ...(await readInstallation(runtime)), kinds: await Promise.all(probes) };
    }),

  update: procedure("operate", "Choose the sandbox, or consent to landstrip opening the host's loopback")
    .input(z.object({ sandbox: kindSchema.optional(), hostLoopback: z.boolean().optional() }))
    .output(z.void())
    .mutation(async ({ ctx: { runtime, scope }, input }) => {
      const fault = input.sandbox && (await runtime.sandboxes[input.sandbox].probe());
      if (fault) throw new Problem("sandbox", `The ${input.sandbox} sandbox does not work here. ${fault}`);
      await scope.transaction((tx) =>
        tx.installation.upsert({ where: { id: 1 }, create: input, update: input }),
      );
    }),
});
