"use client";

import { SearchX, TriangleAlert } from "lucide-react";
import { useTranslations } from "next-intl";
import { Button, LinkButton } from "@/components/ui/button";
import { Empty, Page } from "@/components/ui/page";

export function NotFound() {
  const t = useTranslations("deadEnds");
  return (
    <Page title={t("notFound")} width="narrow">
      <Empty icon={SearchX} title={t("nothingHere")} advice={t("notFoundAdvice")}>
        <LinkButton href="/">{t("goHome")}</LinkButton>
      </Empty>
    </Page>
  );
}

export function Crash() {
  const t = useTranslations("deadEnds");
  return (
    <Page title={t("crash")} width="narrow">
      <Empty icon={TriangleAlert} title={t("crashCause")} advice={t("crashAdvice")}>
        <Button onClick={() => location.reload()}>{t("reload")}</Button>
      </Empty>
    </Page>
  );
}
