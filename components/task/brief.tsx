import { useTranslations } from "next-intl";
import { Prose } from "@/components/ui/text";
import type { TaskDetail, TaskView } from "@/server/modules/missions/schemas";

export function Brief({
  brief,
  task,
  tasks,
}: {
  brief: TaskDetail["brief"];
  task: TaskView;
  tasks: TaskView[];
}) {
  const t = useTranslations("plan");
  const dependencies = tasks.filter(
    (other) => other.yields === "change" && task.dependsOn.includes(other.key),
  );
  const lists = [
    { label: t("criteria"), items: brief.acceptanceCriteria },
    { label: t("dependsOn"), items: dependencies.map((other) => other.title) },
    { label: t("writes"), items: brief.writes },
    { label: t("mayChangeTests"), items: brief.mayChangeTests },
  ];
  return (
    <>
      <Prose>{brief.description}</Prose>
      {lists
        .filter(({ items }) => items.length > 0)
        .map(({ label, items }) => (
          <div key={label} className="mt-2">
            <h3 className="font-medium">{label}</h3>
            <ul className="mt-1 list-disc pl-5 marker:text-muted">
              {[...new Set(items)].map((item) => (
                <li key={item}>
                  <Prose>{item}</Prose>
                </li>
              ))}
            </ul>
          </div>
        ))}
    </>
  );
}
