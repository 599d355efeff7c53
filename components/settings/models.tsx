import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useTranslations } from "next-intl";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Section } from "@/components/ui/page";
import { Badge } from "@/components/ui/text";
import type { Connection } from "@/server/modules/models/schemas";
import { ModelForm } from "./model-form";
import { TestResult, useModelTest } from "./model-test";

function ConnectionRow({ connection, isDefault }: { connection: Connection; isDefault: boolean }) {
  const t = useTranslations("models");
  const test = useModelTest();
  const remove = useMutation(useTRPC().models.remove.mutationOptions());
  const { id, model, hasKey } = connection;
  const facts = [
    t(`providers.${model.provider}`),
    model.baseUrl,
    t(hasKey ? "keyStored" : "noKey"),
    model.price && t("statedPrice", model.price),
  ];
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="min-w-0 flex-1 basis-56">
          <p className="wrap-anywhere flex items-center gap-2 font-medium">
            {model.name}
            {isDefault && <Badge>{t("default")}</Badge>}
          </p>
          <p className="wrap-anywhere text-muted text-xs">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <Button busy={test.isPending} onClick={() => test.mutate({ id })}>
          {t("test")}
        </Button>
        <Confirm
          title={t("removeTitle", { name: model.name })}
          consequence={t("removeConsequence")}
          confirmLabel={t("remove")}
          onConfirm={() => remove.mutateAsync({ id })}
        >
          <Button variant="danger">{t("remove")}</Button>
        </Confirm>
      </div>
      <TestResult test={test} />
    </li>
  );
}

export function Models({ initial }: { initial: Connection[] }) {
  const t = useTranslations("models");
  const { data: connections } = useQuery({ ...useTRPC().models.list.queryOptions(), initialData: initial });
  const [isAdding, setAdding] = useState(false);
  const hasAny = connections.length > 0;
  const addButton = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t("connectOne")}
    </Button>
  );
  return (
    <Section
      id="models"
      title={t("title")}
      description={t("description")}
      actions={hasAny && !isAdding && addButton}
    >
      {hasAny && (
        <ul className="card divide-y">
          {connections.map((connection, index) => (
            <ConnectionRow key={connection.id} connection={connection} isDefault={index === 0} />
          ))}
        </ul>
      )}
      {(isAdding || !hasAny) && <ModelForm canClose={hasAny} onClose={() => setAdding(false)} />}
    </Section>
  );
}
