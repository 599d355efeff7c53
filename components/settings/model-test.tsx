import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { NO_RELOAD, useTRPC } from "@/components/api/trpc";
import { useMoney } from "@/components/ui/format";
import { ErrorNote, Note } from "@/components/ui/note";

export function useModelTest() {
  return useMutation(useTRPC().models.test.mutationOptions({ meta: NO_RELOAD }));
}

export function TestResult({ test }: { test: ReturnType<typeof useModelTest> }) {
  const t = useTranslations("models");
  const money = useMoney();
  if (!test.data) return <ErrorNote error={test.error} />;
  return <Note tone="good">{t("testPassed", { cost: money(test.data.costMicros) })}</Note>;
}
