import { found, Problem } from "@/server/core/errors";
import type { Scope } from "@/server/core/scope";
import type { Model, ModelChoice } from "@/server/ports/model";
import { type ModelInput, storedModelSchema } from "./schemas";

/** A model with its key, which stays encrypted until a call is about to be made. */
export interface KeyedModel {
  model: ModelChoice;
  encryptedKey: string | null;
}

export const labelOf = (model: ModelChoice) => `${model.provider}/${model.name}`;

export function openModel({ runtime, teamId }: Scope, { model, encryptedKey }: KeyedModel): Model {
  return runtime.openModel(model, encryptedKey && runtime.secrets.decrypt(teamId, encryptedKey));
}

/** Newest first. The first is the team's default. */
export async function listConnections(scope: Scope): Promise<(KeyedModel & { id: string })[]> {
  const rows = await scope.db.modelConnection.findMany({ orderBy: { createdAt: "desc" } });
  return rows.map(({ id, model, encryptedKey }) => ({
    id,
    model: storedModelSchema.parse(model),
    encryptedKey,
  }));
}

export async function findConnection(scope: Scope, id: string): Promise<KeyedModel> {
  const connections = await listConnections(scope);
  return found(
    connections.find((connection) => connection.id === id),
    "model connection",
  );
}

/** Completes a named model. Without a key it takes the team's, but only the one for that same address. */
export async function resolveModel(scope: Scope, { key, ...model }: ModelInput): Promise<KeyedModel> {
  let resolved: KeyedModel = {
    model,
    encryptedKey: key ? scope.runtime.secrets.encrypt(scope.teamId, key) : null,
  };
  if (!key) {
    const stored = (await listConnections(scope)).find(
      (other) =>
        other.model.provider === model.provider && (!model.baseUrl || other.model.baseUrl === model.baseUrl),
    );
    if (stored) {
      const price = model.price ?? (stored.model.name === model.name ? stored.model.price : undefined);
      resolved = {
        model: { ...model, baseUrl: stored.model.baseUrl, price },
        encryptedKey: stored.encryptedKey,
      };
    }
  }

  const variable = model.provider.toUpperCase().replace("-", "_");
  if (model.provider === "openai-compatible") {
    if (!resolved.model.baseUrl) {
      throw new Problem("invalid", `This provider needs an address (in the shell, ${variable}_BASE_URL).`);
    }
  } else if (!resolved.encryptedKey) {
    throw new Problem("invalid", `This provider needs a key (in the shell, ${variable}_API_KEY).`);
  }
  return resolved;
}
