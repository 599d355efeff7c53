import { redirect } from "next/navigation";
import { pageTitle } from "@/components/messages/page-title";
import { SignIn } from "@/components/sign-in/sign-in";
import { signInWithPassword } from "@/server/api/web-actions";
import { readVisitor } from "@/server/api/web-pages";
import { returnPath } from "@/server/api/web-paths";

export const generateMetadata = pageTitle("signIn");

export default async function SignInPage({ searchParams }: { searchParams: Promise<{ next?: unknown }> }) {
  const next = returnPath((await searchParams).next);
  const { isSignedIn, hasOwner } = await readVisitor();
  if (isSignedIn) redirect(next);
  return <SignIn hasOwner={hasOwner} next={next} action={signInWithPassword} />;
}
