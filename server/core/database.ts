import { PrismaPg } from "@prisma/adapter-pg";
import type { Pool } from "pg";
import { Prisma, PrismaClient } from "@/server/generated/prisma/client";

export type Database = PrismaClient;
/** A client that reads and writes one team's rows only, inside a transaction or outside one. */
export type TeamDb = Prisma.TransactionClient;

export function createDatabase(pool: Pool): Database {
  // The embedded database serves one transaction at a time, so waiting for a turn is normal.
  const transactionOptions = { maxWait: 30_000, timeout: 30_000 };
  return new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions });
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
