import { useMutation } from "@tanstack/react-query";
import { Pause } from "lucide-react";
import { useTranslations } from "next-intl";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/form";
import { ErrorNote } from "@/components/ui/note";
import type { MissionSummary } from "@/server/modules/missions/schemas";
import { CancelMissions } from "./cancel-missions";
import { MissionRows } from "./mission-rows";

const idsOf = (missions: MissionSummary[]) => missions.map((mission) => mission.id);

export function SelectableMissions({ missions }: { missions: MissionSummary[] }) {
  const t = useTranslations("missions");
  const [ticked, setTicked] = useState<string[]>([]);
  const [outcome, setOutcome] = useState("");
  const unfinished = missions.filter((mission) => !mission.finishedAt);
  // What a filter has hidden is never acted on.
  const selected = unfinished.filter((mission) => ticked.includes(mission.id));
  const running = selected.filter((mission) => mission.status === "running");

  function report(action: "paused" | "cancelled", count: number) {
    setTicked([]);
    setOutcome(t(action, { count }));
  }
  const pause = useMutation(
    useTRPC().missions.pause.mutationOptions({ onSuccess: ({ changed }) => report("paused", changed) }),
  );

  function tickBox({ id, title, finishedAt }: MissionSummary) {
    return (
      <input
        type="checkbox"
        aria-label={t("select", { title })}
        disabled={finishedAt !== null}
        checked={!finishedAt && ticked.includes(id)}
        onChange={(event) =>
          setTicked(event.target.checked ? [...ticked, id] : ticked.filter((other) => other !== id))
        }
        className="relative z-10 disabled:opacity-40"
      />
    );
  }

  return (
    <div className="flex flex-col">
      <div className="sticky top-0 z-20 flex min-h-12 flex-wrap items-center gap-2 bg-page py-2 pl-4.25">
        <Checkbox
          disabled={unfinished.length === 0}
          checked={selected.length > 0 && selected.length === unfinished.length}
          onChange={(event) => setTicked(event.target.checked ? idsOf(unfinished) : [])}
        >
          <span className="pl-1 text-muted">{t("selectAll")}</span>
        </Checkbox>
        <p role="status" className="ml-auto font-medium">
          {selected.length > 0 ? t("selected", { count: selected.length }) : outcome}
        </p>
        <Button
          icon={Pause}
          disabled={running.length === 0}
          busy={pause.isPending}
          onClick={() => pause.mutate({ ids: idsOf(running) })}
        >
          {t("pause")}
        </Button>
        <CancelMissions ids={idsOf(selected)} onDone={(count) => report("cancelled", count)} />
      </div>
      <ErrorNote error={pause.error} />
      <MissionRows missions={missions} lead={tickBox} />
    </div>
  );
}
