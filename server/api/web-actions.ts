"use server";

import { TRPCError } from "@trpc/server";
import { redirect } from "next/navigation";
import { CredentialsSignin } from "next-auth";
import { isProblem } from "@/server/core/errors";
import { claimSchema } from "@/server/modules/people/schemas";
import { callerFor } from "./root";
import { signIn, signOut, webContext } from "./web-auth";
import { returnPath } from "./web-paths";

/** Why a form was refused: in the server's words, or null for a wrong address or password. */
export interface Refusal {
  message: string | null;
}

export async function signInWithPassword(form: FormData): Promise<Refusal> {
  try {
    await signIn("credentials", {
      email: form.get("email"),
      password: form.get("password"),
      redirect: false,
    });
  } catch (error) {
    if (!(error instanceof CredentialsSignin)) throw error;
    return { message: isProblem(error.cause) ? error.cause.message : null };
  }
  redirect(returnPath(form.get("next")));
}

export async function claimLinkAndSignIn(form: FormData): Promise<Refusal> {
  const claim = claimSchema.safeParse(Object.fromEntries(form));
  if (!claim.success) return { message: claim.error.issues.map((issue) => issue.message).join("\n") };
  try {
    await callerFor(await webContext()).people.claimLink(claim.data);
  } catch (error) {
    if (error instanceof TRPCError && error.code === "NOT_FOUND") return { message: error.message };
    throw error;
  }
  return signInWithPassword(form);
}

export async function endSession(): Promise<void> {
  await signOut({ redirect: false });
  redirect("/sign-in");
}
