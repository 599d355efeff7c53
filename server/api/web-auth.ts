import { randomBytes } from "node:crypto";
import { PrismaAdapter } from "@auth/prisma-adapter";
import NextAuth, { CredentialsSignin } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import { found, isProblem } from "@/server/core/errors";
import type { Runtime } from "@/server/core/scope";
import type { Context } from "@/server/core/trpc";
import { actorForUser, checkPassword } from "@/server/modules/people";
import { webRuntime } from "./web-runtime";

const SESSION_SECONDS = 30 * 24 * 60 * 60;

/** Browsers share cookies between the ports of a host, where another installation may run. */
export const sessionCookieName = ({ config }: Runtime) => `millwright-session-${config.port}`;

async function authorize(runtime: Runtime, { email, password }: Record<string, unknown>) {
  try {
    return await checkPassword(runtime, String(email), String(password));
  } catch (error) {
    if (!isProblem(error)) throw error;
    throw Object.assign(new CredentialsSignin(), { cause: error });
  }
}

async function createSession({ database }: Runtime, userId: string): Promise<string> {
  const sessionToken = randomBytes(32).toString("base64url");
  const expires = new Date(Date.now() + SESSION_SECONDS * 1000);
  await database.session.create({ data: { sessionToken, userId, expires } });
  return sessionToken;
}

export const { auth, signIn, signOut } = NextAuth(() => {
  const runtime = webRuntime();
  return {
    secret: runtime.secrets.authSecret,
    trustHost: true,
    adapter: PrismaAdapter(runtime.database),
    providers: [Credentials({ authorize: (credentials) => authorize(runtime, credentials) })],
    session: { maxAge: SESSION_SECONDS },
    cookies: { sessionToken: { name: sessionCookieName(runtime) } },
    // After a password, next-auth always issues a JWT. A stored session's token in its place can be revoked.
    jwt: { encode: ({ token }) => createSession(runtime, found(token?.sub, "user")) },
    callbacks: { session: ({ session, user }) => ({ expires: session.expires, user: { id: user.id } }) },
    logger: {
      error(error) {
        if (!(error instanceof CredentialsSignin)) runtime.log.error({ err: error }, "Sign-in failed");
      },
    },
  };
});

/** The context of the request that is being served. */
export async function webContext(): Promise<Context> {
  const userId = (await auth())?.user?.id;
  const runtime = webRuntime();
  return { runtime, actor: userId ? await actorForUser(runtime, userId) : null };
}
