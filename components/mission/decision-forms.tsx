import { useMutation, useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useTranslations } from "next-intl";
import { useTRPC } from "@/components/api/trpc";
import { TASK_PANEL_ID } from "@/components/task/task-panel";
import { Button } from "@/components/ui/button";
import { Actions, Form, TextArea } from "@/components/ui/form";
import { ErrorNote } from "@/components/ui/note";
import { useUrlState } from "@/components/ui/use-url-state";
import type { TaskView } from "@/server/modules/missions/schemas";

export function AnswerForm({ task }: { task: TaskView }) {
  const t = useTranslations("decision");
  const send = useMutation(useTRPC().tasks.answer.mutationOptions());
  return (
    <Form className="gap-3!" onSubmit={({ answer = "" }) => send.mutate({ id: task.id, answer })}>
      <TextArea label={t("answer")} name="answer" rows={2} required />
      <ErrorNote error={send.error} />
      <Actions>
        <Button type="submit" variant="primary" busy={send.isPending}>
          {t("sendAnswer")}
        </Button>
      </Actions>
    </Form>
  );
}

/** For a change that waits for approval, and for a task that has failed. */
export function DecisionForm({ task: { id, waitingFor, attempts } }: { task: TaskView }) {
  const t = useTranslations("decision");
  const trpc = useTRPC();
  const [, setUrl] = useUrlState();
  const mayApprove = waitingFor === "approval";
  const detail = useQuery(trpc.tasks.get.queryOptions({ id }, { enabled: mayApprove }));
  const approve = useMutation(trpc.tasks.approve.mutationOptions());
  const retry = useMutation(trpc.tasks.retry.mutationOptions());
  // The attempt that this form was shown for. The server refuses if another has taken its place.
  const attemptId = detail.data?.attempts[attempts - 1]?.id;

  function showTask() {
    setUrl({ task: id, tab: mayApprove ? "diff" : null });
    document.getElementById(TASK_PANEL_ID)?.scrollIntoView();
  }

  return (
    <Form className="gap-3!" onSubmit={({ hint }) => retry.mutate({ id, hint })}>
      <TextArea label={t("hint")} name="hint" rows={1} className="field-sizing-content" />
      <ErrorNote error={approve.error ?? retry.error ?? detail.error} />
      <Actions>
        {mayApprove && (
          <Button
            variant="primary"
            icon={Check}
            disabled={!attemptId}
            busy={approve.isPending}
            onClick={() => attemptId && approve.mutate({ id, attemptId })}
          >
            {t("approve")}
          </Button>
        )}
        <Button type="submit" variant={mayApprove ? "secondary" : "primary"} busy={retry.isPending}>
          {t(mayApprove ? "sendBack" : "retry")}
        </Button>
        <Button variant="quiet" onClick={showTask}>
          {t(mayApprove ? "showDiff" : "showFailure")}
        </Button>
      </Actions>
    </Form>
  );
}
