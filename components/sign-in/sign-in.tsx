"use client";

import { useTranslations } from "next-intl";
import { TextField } from "@/components/ui/form";
import { Prose } from "@/components/ui/text";
import { Entrance } from "./entrance";
import { type EntranceAction, EntranceForm } from "./entrance-form";

export function SignIn({
  hasOwner,
  next,
  action,
}: {
  hasOwner: boolean;
  next: string;
  action: EntranceAction;
}) {
  const t = useTranslations("signIn");
  if (!hasOwner) return <Entrance title={t("noOwner")} intro={t("noOwnerAdvice")} />;
  return (
    <Entrance title={t("title")}>
      <EntranceForm action={action} submitLabel={t("title")}>
        {(typed) => (
          <>
            <input type="hidden" name="next" value={next} />
            <TextField
              label={t("email")}
              name="email"
              type="email"
              autoComplete="username"
              required
              defaultValue={typed.email}
            />
            <TextField
              label={t("password")}
              name="password"
              type="password"
              autoComplete="current-password"
              required
            />
          </>
        )}
      </EntranceForm>
      <Prose className="text-muted text-xs">{t("forgotten")}</Prose>
    </Entrance>
  );
}
