import { z } from "zod";
import { procedure, router } from "@/server/core/trpc";
import { makeTestCall } from "@/server/modules/ledger";
import { findConnection, labelOf, listConnections, openModel, resolveModel } from ".";
import { connectionSchema, modelInputSchema } from "./schemas";

const byId = z.object({ id: z.string() });

export const modelsRouter = router({
  list: procedure("view", "List the connected models, the default first")
    .output(z.array(connectionSchema))
    .query(async ({ ctx }) => {
      const connections = await listConnections(ctx.scope);
      return connections.map(({ id, model, encryptedKey }) => ({ id, model, hasKey: encryptedKey !== null }));
    }),

  connect: procedure("configure", "Connect a model, which becomes the default")
    .input(modelInputSchema)
    .output(byId)
    .mutation(async ({ ctx: { scope }, input }) => {
      const keyed = await resolveModel(scope, input);
      await openModel(scope, keyed).verifyKey();
      const data = { teamId: scope.teamId, model: { ...keyed.model }, encryptedKey: keyed.encryptedKey };
      return scope.transaction((tx) => tx.modelConnection.create({ data }));
    }),

  test: procedure("configure", "Make one small call to a model, connected or about to be")
    .input(z.union([byId, modelInputSchema]))
    .output(z.object({ costMicros: z.number() }))
    .mutation(async ({ ctx: { scope }, input }) => {
      const keyed = "id" in input ? await findConnection(scope, input.id) : await resolveModel(scope, input);
      return { costMicros: await makeTestCall(scope, openModel(scope, keyed), labelOf(keyed.model)) };
    }),

  remove: procedure("configure", "Forget a model and its key. Missions under way keep their own copy")
    .input(byId)
    .output(z.void())
    .mutation(async ({ ctx: { scope }, input }) => {
      await findConnection(scope, input.id);
      await scope.transaction((tx) => tx.modelConnection.deleteMany({ where: { id: input.id } }));
    }),
});
