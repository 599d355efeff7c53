import { Trash2 } from "lucide-react";
import { useTranslations } from "next-intl";
import { Button } from "@/components/ui/button";
import { Checkbox, TextArea, TextField } from "@/components/ui/form";
import { ListField } from "@/components/ui/list-field";
import type { PlannedTask } from "@/server/modules/missions/schemas";

interface Props {
  task: PlannedTask;
  others: PlannedTask[];
  onChange(task: PlannedTask): void;
  onRemove(): void;
}

export function TaskEditor({ task, others, onChange, onRemove }: Props) {
  const t = useTranslations("plan");
  const change = (fields: Partial<PlannedTask>) => onChange({ ...task, ...fields });

  function setDependency(id: string, isNeeded: boolean) {
    change({
      dependsOn: isNeeded ? [...task.dependsOn, id] : task.dependsOn.filter((other) => other !== id),
    });
  }

  return (
    <div className="card grid gap-x-8 gap-y-4 p-4 lg:grid-cols-[3fr_2fr]">
      <div className="flex min-w-0 flex-col gap-4">
        <TextField
          label={t("taskTitle")}
          maxLength={200}
          value={task.title}
          onChange={(event) => change({ title: event.target.value })}
        />
        <TextArea
          label={t("description")}
          className="field-sizing-content max-h-96 min-h-20"
          value={task.description}
          onChange={(event) => change({ description: event.target.value })}
        />
        <ListField
          label={t("criteria")}
          addLabel={t("addCriterion")}
          items={task.acceptanceCriteria}
          onChange={(acceptanceCriteria) => change({ acceptanceCriteria })}
        />
      </div>
      <div className="flex min-w-0 flex-col gap-4">
        {others.length > 0 && (
          <fieldset className="min-w-0">
            <legend className="mb-1.5 font-medium">{t("dependsOn")}</legend>
            <div className="-m-1 flex max-h-48 flex-col gap-1.5 overflow-auto p-1">
              {others.map(({ id, title }) => (
                <Checkbox
                  key={id}
                  checked={task.dependsOn.includes(id)}
                  onChange={(event) => setDependency(id, event.target.checked)}
                >
                  <span className="truncate">{title || t("untitled")}</span>
                </Checkbox>
              ))}
            </div>
          </fieldset>
        )}
        {(["writes", "mayChangeTests"] as const).map((field) => (
          <ListField
            key={field}
            isCode
            label={t(field)}
            addLabel={t("addPath")}
            items={task[field]}
            onChange={(paths) => change({ [field]: paths })}
          />
        ))}
        {others.length > 0 && (
          <Button variant="danger" icon={Trash2} className="mt-auto self-end" onClick={onRemove}>
            {t("removeTask")}
          </Button>
        )}
      </div>
    </div>
  );
}
