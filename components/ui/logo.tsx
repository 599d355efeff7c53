import { useTranslations } from "next-intl";

export function Logo() {
  const t = useTranslations("ui");
  return (
    <span className="flex items-center gap-2 font-semibold text-base tracking-tight">
      <span aria-hidden className="size-6 bg-[url(/icon.svg)] bg-contain" />
      {t("product")}
    </span>
  );
}
