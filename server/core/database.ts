import { setTimeout as sleep } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import type { Pool } from "pg";
import { Prisma, PrismaClient } from "@/server/generated/prisma/client";
import { isProblem } from "./errors";

export type Database = PrismaClient;
/** A client that reads and writes one team's rows only, inside a transaction or outside one. */
export type TeamDb = Prisma.TransactionClient;

export function createDatabase(pool: Pool): Database {
  // The embedded database serves one transaction at a time, so waiting for a turn is normal.
  const transactionOptions = { maxWait: 30_000, timeout: 30_000 };
  return new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions });
}

const RECONNECT_PATIENCE_MS = 10_000;
const CONNECTION_LOST =
  /P1001|P1017|ECONNREFUSED|ECONNRESET|EPIPE|ENOENT|connection terminated|not queryable/i;

/**
 * Runs a transaction, and runs it again if the database went away before it could commit, so that a restart
 * of the database loses no reply that was paid for. A commit that may have happened is never repeated.
 */
export async function transact<T>(database: Database, work: (tx: TeamDb) => Promise<T>): Promise<T> {
  const deadline = Date.now() + RECONNECT_PATIENCE_MS;
  for (;;) {
    let mayHaveCommitted = false;
    try {
      return await database.$transaction(async (tx) => {
        const result = await work(tx);
        mayHaveCommitted = true;
        return result;
      });
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      const isLost = !isProblem(error) && CONNECTION_LOST.test(`${code} ${message}`);
      if (!isLost || mayHaveCommitted || Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

const TENANT_MODELS = new Set(
  Object.values(Prisma.ModelName).filter((model) => "teamId" in Prisma[`${model}ScalarFieldEnum`]),
) as Set<string>;

type Fields = Record<string, unknown>;
interface QueryArguments {
  where?: Fields;
  data?: Fields | Fields[];
  create?: Fields;
}

function confine(operation: string, args: QueryArguments, teamId: string): QueryArguments {
  const stamp = (row: Fields | undefined) => ({ ...row, teamId });
  if (operation.startsWith("create")) {
    return { ...args, data: Array.isArray(args.data) ? args.data.map(stamp) : stamp(args.data) };
  }
  const filtered = { ...args, where: stamp(args.where) };
  return operation === "upsert" ? { ...filtered, create: stamp(args.create) } : filtered;
}

/**
 * Adds the team to every query on a table that has one. Related rows need no filter,
 * because every foreign key includes the team.
 */
export function confineToTeam(database: Database, teamId: string): Database {
  const confined = database.$extends({
    query: {
      $allModels: {
        $allOperations({ model, operation, args, query }) {
          if (!TENANT_MODELS.has(model)) return query(args);
          return query(confine(operation, args as QueryArguments, teamId) as typeof args);
        },
      },
    },
  });
  // The extension changes no types, but Prisma's type for an extended client is not assignable to the plain one.
  return confined as unknown as Database;
}
