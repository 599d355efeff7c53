import { pageTitle } from "@/components/messages/page-title";
import { Setup } from "@/components/sign-in/setup";
import { claimLinkAndSignIn } from "@/server/api/web-actions";
import { readSetupLink } from "@/server/api/web-pages";

export const generateMetadata = pageTitle("setup");

export default async function SetupPage({ searchParams }: { searchParams: Promise<{ token?: string }> }) {
  const { token = "" } = await searchParams;
  return <Setup token={token} link={await readSetupLink(token)} action={claimLinkAndSignIn} />;
}
