import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import parseDiff from "parse-diff";
import { useState } from "react";
import { useTRPCClient } from "@/components/api/trpc";
import { Awaited, Note } from "@/components/ui/note";
import { Segmented } from "@/components/ui/segmented";
import type { TaskDetail } from "@/server/modules/missions/schemas";
import { DiffFile, lineCount } from "./diff-file";
import { NothingYet } from "./pane";

/** Files start open until this many lines are on the page. The rest open on a click. */
const MAX_OPEN_LINES = 1_000;

function AttemptDiff({ attempt }: { attempt: TaskDetail["attempts"][number] }) {
  const t = useTranslations("diff");
  const api = useTRPCClient();
  const { data, error } = useQuery({
    queryKey: ["diff", attempt.id, attempt.tree],
    staleTime: "static",
    // While an agent works, its earlier diff stays up until the next has come.
    placeholderData: (earlier) => earlier,
    async queryFn() {
      const { text, cut } = await api.tasks.diff.query({ attemptId: attempt.id });
      return { files: parseDiff(text), cut };
    },
  });
  if (!data) return <Awaited error={error} />;
  if (data.files.length === 0) return <NothingYet>{t("none")}</NothingYet>;

  let room = MAX_OPEN_LINES;
  return (
    <>
      {data.cut && <Note tone="warn">{t("cut")}</Note>}
      {data.files.map((file) => {
        const fits = lineCount(file) <= room;
        if (fits) room -= lineCount(file);
        return <DiffFile key={`${file.from} ${file.to}`} file={file} defaultOpen={fits} />;
      })}
    </>
  );
}

export function Diff({ attempts }: Pick<TaskDetail, "attempts">) {
  const t = useTranslations();
  const [chosenId, setChosenId] = useState<string>();
  const changed = attempts.filter((attempt) => attempt.tree !== null);
  const attempt = changed.find(({ id }) => id === chosenId) ?? changed.at(-1);
  if (!attempt) return <NothingYet>{t("diff.none")}</NothingYet>;
  return (
    <>
      {changed.length > 1 && (
        <Segmented
          label={t("task.tabs.attempts")}
          value={attempt.id}
          options={changed.map(({ id, number }) => ({ value: id, label: t("task.attempt", { number }) }))}
          onChange={setChosenId}
        />
      )}
      <AttemptDiff key={attempt.id} attempt={attempt} />
    </>
  );
}
