import { useTranslations } from "next-intl";
import { type ReactNode, useActionState } from "react";
import { Button } from "@/components/ui/button";
import { Note } from "@/components/ui/note";
import type { Refusal } from "@/server/api/web-actions";

export type EntranceAction = (form: FormData) => Promise<Refusal>;

interface Props {
  action: EntranceAction;
  submitLabel: string;
  /** The fields. React resets them after an action, so they take what was typed as their defaults. */
  children(typed: Record<string, string | undefined>): ReactNode;
}

type Outcome = Refusal & { typed: Record<string, string> };

export function EntranceForm({ action, submitLabel, children }: Props) {
  const t = useTranslations("signIn");
  const [refusal, submit, isPending] = useActionState<Outcome | null, FormData>(
    async (_, form) => ({ ...(await action(form)), typed: Object.fromEntries(form) as Outcome["typed"] }),
    null,
  );
  return (
    <form action={submit} className="flex flex-col gap-4">
      {children(refusal?.typed ?? {})}
      {refusal && !isPending && <Note tone="bad">{refusal.message ?? t("wrong")}</Note>}
      <Button type="submit" variant="primary" busy={isPending}>
        {submitLabel}
      </Button>
    </form>
  );
}
