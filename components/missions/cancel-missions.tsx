import { useMutation } from "@tanstack/react-query";
import { Ban } from "lucide-react";
import { useTranslations } from "next-intl";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";

export function CancelMissions({ ids, onDone }: { ids: string[]; onDone?(changed: number): void }) {
  const t = useTranslations("missions.cancel");
  const cancel = useMutation(
    useTRPC().missions.cancel.mutationOptions({ onSuccess: ({ changed }) => onDone?.(changed) }),
  );
  const count = ids.length;
  return (
    <Confirm
      title={t("title", { count })}
      consequence={t("consequence")}
      confirmLabel={t("confirm", { count })}
      onConfirm={() => cancel.mutateAsync({ ids })}
    >
      <Button icon={Ban} disabled={count === 0}>
        {t("button")}
      </Button>
    </Confirm>
  );
}
