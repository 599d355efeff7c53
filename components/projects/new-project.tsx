"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { useState } from "react";
import { NO_RELOAD, useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Actions, Form, SecretField, TextField } from "@/components/ui/form";
import { ErrorNote } from "@/components/ui/note";
import { Page } from "@/components/ui/page";
import { Segmented } from "@/components/ui/segmented";
import type { ProjectView } from "@/server/modules/projects/schemas";

type Origin = ProjectView["origin"];

export function NewProject({ mayUsePaths }: { mayUsePaths: boolean }) {
  const t = useTranslations("newProject");
  const pages = useTranslations("pages");
  const router = useRouter();
  const [origin, setOrigin] = useState<Origin>("url");
  const create = useMutation(
    useTRPC().projects.create.mutationOptions({
      meta: NO_RELOAD,
      onSuccess: ({ id }) => router.push(`/projects/${id}`),
    }),
  );
  const origins: Origin[] = mayUsePaths ? ["url", "path", "hosted"] : ["url", "hosted"];
  const isHosted = origin === "hosted";

  return (
    <Page
      title={pages("newProject")}
      trail={[{ href: "/projects", label: pages("projects") }]}
      width="narrow"
    >
      <Form className="card p-4" onSubmit={(values) => create.mutate(values)}>
        <Segmented
          label={t("origin")}
          value={origin}
          options={origins.map((value) => ({ value, label: t(`${value}.choice`) }))}
          onChange={setOrigin}
        />
        {!isHosted && (
          <TextField
            label={t(`${origin}.label`)}
            hint={t(`${origin}.hint`)}
            name="location"
            required
            spellCheck={false}
          />
        )}
        {origin === "url" && <SecretField label={t("token")} hint={t("tokenHint")} name="token" />}
        <TextField
          label={t("name")}
          hint={t(isHosted ? "hosted.hint" : "nameHint")}
          name="name"
          maxLength={100}
          required={isHosted}
        />
        <ErrorNote error={create.error} />
        <Actions>
          <Button type="submit" variant="primary" busy={create.isPending || create.isSuccess}>
            {t("submit")}
          </Button>
          {!isHosted && <span className="text-muted text-xs">{t("inspection")}</span>}
        </Actions>
      </Form>
    </Page>
  );
}
