import type { ReactNode } from "react";
import { Logo } from "@/components/ui/logo";
import { Prose } from "@/components/ui/text";

/** The frame of the pages that come before signing in. */
export function Entrance({
  title,
  intro,
  children,
}: {
  title: string;
  intro?: string;
  children?: ReactNode;
}) {
  return (
    <main className="flex min-h-dvh flex-col items-center gap-6 bg-sunken px-4 pt-[14vh] pb-8">
      <Logo />
      <div className="card flex w-full max-w-sm flex-col gap-4 p-6 shadow-xs">
        <div>
          <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
          {intro && <Prose className="mt-1 text-muted">{intro}</Prose>}
        </div>
        {children}
      </div>
    </main>
  );
}
