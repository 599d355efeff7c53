import { useTranslations } from "next-intl";
import { Fragment } from "react";
import { Fold } from "@/components/ui/fold";
import { Output, Prose } from "@/components/ui/text";
import type { TaskDetail } from "@/server/modules/missions/schemas";
import { AttemptHeading, NothingYet } from "./pane";

type Props = Pick<TaskDetail, "attempts">;

/** A long message to the agent, folded down to its first line. */
export function Message({ label, text }: { label: string; text: string }) {
  const summary = (
    <>
      <span className="shrink-0 font-medium">{label}</span>
      <span className="truncate text-muted">{text.split("\n", 1)[0]?.replace(/^#+ /, "")}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      <Output>{text}</Output>
    </Fold>
  );
}

export function Attempts({ attempts }: Props) {
  const t = useTranslations("task");
  if (attempts.length === 0) return <NothingYet>{t("notStarted")}</NothingYet>;
  return attempts.map(({ id, number, feedback, summary }) => (
    <Fragment key={id}>
      <AttemptHeading number={number} />
      {feedback && <Message label={t("feedback")} text={feedback} />}
      {summary ? (
        <Prose className="mb-2">{summary}</Prose>
      ) : (
        <p className="mb-2 text-muted">{t("noSummary")}</p>
      )}
    </Fragment>
  ));
}

/** What an agent command printed, which it has in place of a transcript. */
export function AgentOutput({ attempts }: Props) {
  const t = useTranslations("task");
  if (attempts.length === 0) return <NothingYet>{t("notStarted")}</NothingYet>;
  return attempts.toReversed().map(({ id, number, output }) => (
    <Fragment key={id}>
      <AttemptHeading number={number} />
      {output ? (
        <Output>{output}</Output>
      ) : (
        <p className="text-muted">{t(output === null ? "outputLater" : "noOutput")}</p>
      )}
    </Fragment>
  ));
}
