import { useTranslations } from "next-intl";
import type { Connection } from "@/server/modules/models/schemas";

export function ConnectionOptions({ connections }: { connections: Connection[] }) {
  const t = useTranslations("models");
  return connections.map(({ id, model }) => (
    <option key={id} value={id}>
      {t("option", { name: model.name, where: model.baseUrl ?? t(`providers.${model.provider}`) })}
    </option>
  ));
}
