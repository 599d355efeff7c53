import { useMutation } from "@tanstack/react-query";
import { Check, Plus } from "lucide-react";
import { useTranslations } from "next-intl";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { TaskGraph } from "@/components/graph/task-graph";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/form";
import { ListField } from "@/components/ui/list-field";
import { ErrorNote, Note } from "@/components/ui/note";
import { Section } from "@/components/ui/page";
import { type MissionView, type Plan, type PlannedTask, planSchema } from "@/server/modules/missions/schemas";
import { blankTask, tidied, withoutTask } from "./draft";
import { TaskEditor } from "./task-editor";

const MAX_FAULTS_SHOWN = 5;

function useFaults(plan: Plan): string[] {
  const t = useTranslations("plan");
  return (planSchema.safeParse(plan).error?.issues ?? []).map(({ path: [part, index, field], message }) => {
    if (part === undefined) return message;
    const task = part === "tasks" ? plan.tasks[Number(index)] : undefined;
    if (!task) return t("fault", { field: String(part), message });
    return t("taskFault", { task: task.title || task.id, field: String(field), message });
  });
}

/** The draft is taken from `proposed` once, so that nothing that arrives later can undo an edit. */
export function PlanApproval({ mission, proposed }: { mission: MissionView; proposed: Plan }) {
  const t = useTranslations("plan");
  const [draft, setDraft] = useState(proposed);
  const [selectedId, setSelectedId] = useState<string>();
  const approve = useMutation(useTRPC().missions.approve.mutationOptions());
  const plan = tidied(draft);
  const faults = useFaults(plan);
  const selected = draft.tasks.find((task) => task.id === selectedId) ?? draft.tasks[0];
  const bringsCommands = mission.startsEmpty || proposed.setup || proposed.checks;

  function addTask() {
    const task = blankTask(draft);
    setDraft({ ...draft, tasks: [...draft.tasks, task] });
    setSelectedId(task.id);
  }

  function replaceTask(edited: PlannedTask) {
    setDraft({ ...draft, tasks: draft.tasks.map((task) => (task.id === edited.id ? edited : task)) });
  }

  return (
    <>
      <div className="sticky top-2 z-20 flex flex-col gap-2 rounded-lg border border-accent/40 bg-raised p-3 shadow-sm">
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
          <div className="flex-1 basis-48">
            <h2 className="font-semibold">{t("title")}</h2>
            <p className="text-muted max-sm:hidden">{t(mission.isDemo ? "adviceDemo" : "advice")}</p>
          </div>
          <Button
            variant="primary"
            icon={Check}
            disabled={faults.length > 0}
            busy={approve.isPending}
            onClick={() => approve.mutate({ id: mission.id, plan })}
          >
            {t("approve")}
          </Button>
        </div>
        {faults.length > 0 && <Note tone="bad">{faults.slice(0, MAX_FAULTS_SHOWN).join("\n")}</Note>}
        <ErrorNote error={approve.error} />
      </div>
      <TaskGraph
        tasks={draft.tasks.map(({ id, title, dependsOn }) => ({
          key: id,
          title: title || t("untitled"),
          note: id,
          dependsOn,
        }))}
        selectedKey={selected?.id}
        onSelect={setSelectedId}
        actions={
          <Button variant="quiet" icon={Plus} onClick={addTask}>
            {t("addTask")}
          </Button>
        }
      />
      {selected && (
        <TaskEditor
          key={selected.id}
          task={selected}
          others={draft.tasks.filter((task) => task !== selected)}
          onChange={replaceTask}
          onRemove={() => setDraft(withoutTask(draft, selected.id))}
        />
      )}
      <Section title={t("whole")}>
        <div className="card grid gap-x-8 gap-y-4 p-4 sm:grid-cols-2">
          <div className="sm:col-span-2">
            <TextField
              label={t("missionTitle")}
              maxLength={200}
              value={draft.title}
              onChange={(event) => setDraft({ ...draft, title: event.target.value })}
            />
          </div>
          {bringsCommands &&
            (["setup", "checks"] as const).map((field) => (
              <ListField
                key={field}
                isCode
                label={t(field)}
                addLabel={t("addCommand")}
                items={draft[field] ?? []}
                // An empty set-up would replace the project's, which only a plan that said so should do.
                onChange={(items) =>
                  setDraft({ ...draft, [field]: items.length > 0 || proposed[field] ? items : undefined })
                }
              />
            ))}
        </div>
      </Section>
    </>
  );
}
