import { useTranslations } from "next-intl";
import type { ComponentProps } from "react";
import { Scroller } from "@/components/ui/scroller";

/** The body of one of a task's tabs. */
export function Pane(props: ComponentProps<typeof Scroller>) {
  return <Scroller className="flex h-full flex-col gap-2 p-4" {...props} />;
}

export function NothingYet({ children }: { children: string }) {
  return <p className="m-auto max-w-sm text-center text-muted">{children}</p>;
}

export function AttemptHeading({ number }: { number: number }) {
  const t = useTranslations("task");
  return (
    <h3 className="flex items-center gap-3 font-medium text-muted text-xs after:flex-1 after:border-line after:border-t">
      {t("attempt", { number })}
    </h3>
  );
}
