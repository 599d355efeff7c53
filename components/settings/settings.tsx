"use client";

import { useTranslations } from "next-intl";
import { Page } from "@/components/ui/page";
import type { Connection } from "@/server/modules/models/schemas";
import { Models } from "./models";
import { Sandbox } from "./sandbox";

export function Settings({ isOperator, connections }: { isOperator: boolean; connections: Connection[] }) {
  const t = useTranslations("pages");
  return (
    <Page title={t("settings")} width="narrow">
      <Models initial={connections} />
      {isOperator && <Sandbox />}
    </Page>
  );
}
