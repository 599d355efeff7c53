import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { ApiProvider } from "@/components/api/provider";
import { Shell } from "@/components/shell/shell";
import { endSession } from "@/server/api/web-actions";
import { signedInApi } from "@/server/api/web-pages";

export default async function SignedInLayout({ children }: { children: ReactNode }) {
  const api = await signedInApi();
  const person = (await api.people.me()).person ?? notFound();
  return (
    <ApiProvider>
      <Shell person={person} signOut={endSession}>
        {children}
      </Shell>
    </ApiProvider>
  );
}
