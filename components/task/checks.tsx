import { useTranslations } from "next-intl";
import { Fragment } from "react";
import { Fold } from "@/components/ui/fold";
import { StatusIcon } from "@/components/ui/status";
import { Output } from "@/components/ui/text";
import type { TaskDetail } from "@/server/modules/missions/schemas";
import { AttemptHeading, NothingYet } from "./pane";

type CheckRun = TaskDetail["attempts"][number]["checkRuns"][number];

export const hasFailed = (run: CheckRun) => run.exitCode !== 0 || run.timedOut;

function Run({ run }: { run: CheckRun }) {
  const t = useTranslations("checks");
  const facts = [
    run.withBaseScripts && t("withBaseScripts"),
    run.timedOut ? t("timedOut") : run.exitCode !== 0 && t("exitCode", { code: run.exitCode }),
    run.testsPassed !== null && t("testsPassed", { count: run.testsPassed }),
    t("seconds", { seconds: run.durationMs / 1000 }),
  ];
  const summary = (
    <>
      <StatusIcon status={hasFailed(run) ? "failed" : "passed"} />
      <code className="min-w-20 flex-1 truncate text-xs">{run.command}</code>
      <span className="text-right text-muted text-xs tabular-nums">{facts.filter(Boolean).join(" · ")}</span>
    </>
  );
  return (
    <Fold summary={summary} defaultOpen={hasFailed(run)}>
      <Output>{`$ ${run.command}\n${run.output}`}</Output>
    </Fold>
  );
}

export function Checks({ attempts }: Pick<TaskDetail, "attempts">) {
  const t = useTranslations("checks");
  const checked = attempts.filter((attempt) => attempt.checkRuns.length > 0);
  if (checked.length === 0) return <NothingYet>{t("none")}</NothingYet>;
  return checked.toReversed().map(({ id, number, checkRuns }) => (
    <Fragment key={id}>
      <AttemptHeading number={number} />
      {checkRuns.map((run) => (
        <Run key={run.id} run={run} />
      ))}
    </Fragment>
  ));
}
