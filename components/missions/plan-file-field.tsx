import { useTranslations } from "next-intl";
import { type ChangeEvent, useState } from "react";
import { TextField } from "@/components/ui/form";
import { ErrorNote, Note } from "@/components/ui/note";
import { type Plan, readPlanFile } from "@/server/modules/missions/schemas";

export function PlanFileField({
  plan,
  onChange,
}: {
  plan: Plan | undefined;
  onChange(plan: Plan | undefined): void;
}) {
  const t = useTranslations("newMission");
  const [error, setError] = useState<Error | null>(null);

  async function read({ target }: ChangeEvent<HTMLInputElement>) {
    const [file] = target.files ?? [];
    onChange(undefined);
    setError(null);
    if (!file) return;
    try {
      onChange(readPlanFile(new Uint8Array(await file.arrayBuffer())));
    } catch (fault) {
      setError(fault as Error);
      // Choosing the same file again, once it is corrected, would otherwise not count as a change.
      target.value = "";
    }
  }

  return (
    <>
      <TextField
        label={t("planFile")}
        hint={t("planFileHint")}
        type="file"
        accept=".json,application/json"
        required={!plan}
        onChange={read}
        className="file:mr-3 file:font-medium file:text-accent"
      />
      <ErrorNote error={error} />
      {plan && <Note tone="good">{t("planRead", { title: plan.title, count: plan.tasks.length })}</Note>}
    </>
  );
}
