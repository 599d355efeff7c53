import { z } from "zod";
import { procedure, publicProcedure, router } from "@/server/core/trpc";
import { claimSchema } from "./schemas";
import { checkSetupLink, claimSetupLink, createSetupLink, findOwner } from "./setup-link";

const personSchema = z.object({ name: z.string(), email: z.string() });

export const peopleRouter = router({
  me: procedure("view", "Show who is signed in")
    .output(z.object({ person: personSchema.nullable(), isOperator: z.boolean() }))
    .query(async ({ ctx: { actor, scope } }) => ({
      person: actor.userId ? await scope.db.user.findUnique({ where: { id: actor.userId } }) : null,
      isOperator: actor.isOperator,
    })),

  createLink: procedure("operate", "Make a one-time link that creates the owner or resets their password")
    .output(z.object({ url: z.string(), hasOwner: z.boolean() }))
    .mutation(async ({ ctx: { runtime, scope } }) => ({
      url: await createSetupLink(scope),
      hasOwner: (await findOwner(runtime)) !== null,
    })),

  readLink: publicProcedure("Check a set-up link, and show the owner if there is one")
    .input(claimSchema.pick({ token: true }))
    .output(z.object({ owner: personSchema.nullable() }))
    .query(async ({ ctx: { runtime }, input }) => {
      await checkSetupLink(runtime, input.token);
      return { owner: await findOwner(runtime) };
    }),

  claimLink: publicProcedure("Use a set-up link")
    .input(claimSchema)
    .output(z.void())
    .mutation(({ ctx, input }) => claimSetupLink(ctx.runtime, input)),
});
