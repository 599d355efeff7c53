import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { NO_RELOAD, useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { ErrorNote } from "@/components/ui/note";
import { Badge } from "@/components/ui/text";

export function useStartDemo(onStarted?: () => void) {
  const router = useRouter();
  return useMutation(
    useTRPC().missions.startDemo.mutationOptions({
      meta: NO_RELOAD,
      onSuccess({ id }) {
        router.push(`/missions/${id}`);
        onStarted?.();
      },
    }),
  );
}

export function DemoBadge() {
  return <Badge>{useTranslations("demo")("badge")}</Badge>;
}

export function DemoOffer() {
  const t = useTranslations("demo");
  const demo = useStartDemo();
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border bg-sunken p-4">
        <div className="flex-1 basis-56">
          <h2 className="font-medium">{t("offer")}</h2>
          <p className="text-muted">{t("offerText")}</p>
        </div>
        <Button icon={Play} busy={demo.isPending || demo.isSuccess} onClick={() => demo.mutate()}>
          {t("start")}
        </Button>
      </div>
      <ErrorNote error={demo.error} />
    </>
  );
}
