import type { TRPCError } from "@trpc/server";
import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { findOwner } from "@/server/modules/people";
import { callerFor } from "./root";
import { webContext } from "./web-auth";
import { REQUESTED_PATH_HEADER, signInPath } from "./web-paths";

const pageContext = cache(webContext);

/** The API as whoever is signed in. Anybody else is sent to sign in, and comes back afterwards. */
export async function signedInApi() {
  const context = await pageContext();
  if (!context.actor) redirect(signInPath((await headers()).get(REQUESTED_PATH_HEADER)));
  return callerFor(context);
}

/** Null when the address names nothing that exists, or nothing that could. */
async function orNull<T>(lookUp: Promise<T>): Promise<T | null> {
  try {
    return await lookUp;
  } catch (error) {
    const { code } = error as TRPCError;
    if (code === "NOT_FOUND" || code === "BAD_REQUEST") return null;
    throw error;
  }
}

export async function orNotFound<T>(lookUp: Promise<T>): Promise<T> {
  return (await orNull(lookUp)) ?? notFound();
}

export async function readVisitor() {
  const { runtime, actor } = await pageContext();
  return { isSignedIn: actor !== null, hasOwner: (await findOwner(runtime)) !== null };
}

/** Null for a link that was used, has expired or never was one. */
export async function readSetupLink(token: string) {
  return orNull(callerFor(await pageContext()).people.readLink({ token }));
}
