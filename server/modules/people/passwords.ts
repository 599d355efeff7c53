import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { Problem } from "@/server/core/errors";
import type { Runtime } from "@/server/core/scope";
import { emailSchema } from "./schemas";

/** One of the settings that OWASP lists for scrypt. A hash names its cost, so this can rise later. */
const COST = { N: 2 ** 15, r: 8, p: 3 };
const MAX_FAILURES = 10;
const LOCK_OUT_MS = 5 * 60_000;

function derive(password: string, salt: string, cost: typeof COST): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { ...cost, maxmem: 256 * cost.N * cost.r };
    scrypt(password.normalize("NFKC"), salt, 32, options, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return ["scrypt", COST.N, COST.r, COST.p, salt, (await derive(password, salt, COST)).toString("hex")].join(
    ":",
  );
}

async function matches(password: string, hash: string): Promise<boolean> {
  const [, N, r, p, salt = "", key = ""] = hash.split(":");
  const derived = await derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(derived, Buffer.from(key, "hex"));
}

/** The user whose password this is, or null. Throws a `forbidden` Problem after too many wrong ones. */
export async function checkPassword(runtime: Runtime, email: string, password: string) {
  const { user: users } = runtime.database;
  const user = await users.findUnique({ where: { email: emailSchema.safeParse(email).data ?? "" } });
  if (!user?.passwordHash) {
    // Takes as long as a wrong password would, so that timing does not tell which addresses exist.
    await hashPassword(password);
    return null;
  }

  // A try is counted before it is judged, so that many at once cannot slip under the limit.
  const { id } = user;
  await users.updateMany({
    where: { id, lastTryAt: { lt: new Date(Date.now() - LOCK_OUT_MS) } },
    data: { tries: 0 },
  });
  const counted = await users.updateMany({
    where: { id, tries: { lt: MAX_FAILURES } },
    data: { tries: { increment: 1 }, lastTryAt: new Date() },
  });
  if (counted.count === 0)
    throw new Problem("forbidden", "Too many wrong passwords. Try again in five minutes.");
  if (!(await matches(password, user.passwordHash))) return null;
  await users.update({ where: { id }, data: { tries: 0 } });
  return { id, name: user.name, email: user.email };
}
