"use client";

import { useTranslations } from "next-intl";
import type { Outputs } from "@/components/api/trpc";
import { LinkButton } from "@/components/ui/button";
import { TextField } from "@/components/ui/form";
import { MIN_PASSWORD_LENGTH } from "@/server/modules/people/schemas";
import { Entrance } from "./entrance";
import { type EntranceAction, EntranceForm } from "./entrance-form";

interface Props {
  token: string;
  /** Null when the link cannot be used. */
  link: Outputs["people"]["readLink"] | null;
  action: EntranceAction;
}

export function Setup({ token, link, action }: Props) {
  const t = useTranslations();
  if (!link) {
    return (
      <Entrance title={t("setup.spent")} intro={t("setup.spentAdvice")}>
        <LinkButton href="/sign-in">{t("signIn.title")}</LinkButton>
      </Entrance>
    );
  }
  const { owner } = link;
  const purpose = owner ? "reset" : "create";
  return (
    <Entrance title={t(`setup.${purpose}.title`)} intro={t(`setup.${purpose}.intro`)}>
      <EntranceForm action={action} submitLabel={t(`setup.${purpose}.submit`)}>
        {(typed) => (
          <>
            <input type="hidden" name="token" value={token} />
            <TextField
              label={t("setup.name")}
              name="name"
              autoComplete="name"
              required
              maxLength={100}
              defaultValue={typed.name ?? owner?.name}
            />
            <TextField
              label={t("signIn.email")}
              name="email"
              type="email"
              autoComplete="username"
              required
              defaultValue={typed.email ?? owner?.email}
            />
            <TextField
              label={t("signIn.password")}
              hint={t("setup.passwordHint", { count: MIN_PASSWORD_LENGTH })}
              name="password"
              type="password"
              autoComplete="new-password"
              required
              minLength={MIN_PASSWORD_LENGTH}
              defaultValue={typed.password}
            />
          </>
        )}
      </EntranceForm>
    </Entrance>
  );
}
