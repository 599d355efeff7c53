import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { useTranslations } from "next-intl";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { shortCommit } from "@/components/ui/format";
import { ErrorNote, Note } from "@/components/ui/note";
import { Section } from "@/components/ui/page";
import type { ProjectView } from "@/server/modules/projects/schemas";
import { CloneCommand } from "./clone-command";

export function Repository({ project }: { project: ProjectView }) {
  const t = useTranslations("project");
  const inspect = useMutation(useTRPC().projects.inspect.mutationOptions());
  const { commit, isEmpty, limits } = project.inspection;
  const facts = {
    defaultBranch: project.defaultBranch,
    landsOn: project.targetBranch ?? t("branchPerMission"),
    inspected: commit ? shortCommit(commit) : t("noCommits"),
  };
  const inspectButton = (
    <Button icon={RefreshCw} busy={inspect.isPending} onClick={() => inspect.mutate({ id: project.id })}>
      {t("inspectAgain")}
    </Button>
  );
  return (
    <Section title={t("repository")} actions={inspectButton}>
      <ErrorNote error={inspect.error} />
      <div className="card flex flex-col gap-4 p-4">
        <dl className="grid gap-4 sm:grid-cols-3">
          {(["defaultBranch", "landsOn", "inspected"] as const).map((fact) => (
            <div key={fact}>
              <dt className="text-muted text-xs">{t(fact)}</dt>
              <dd className="wrap-anywhere font-medium">{facts[fact]}</dd>
            </div>
          ))}
        </dl>
        <CloneCommand project={project} />
      </div>
      {isEmpty && <Note>{t("isEmpty")}</Note>}
      {limits.map((limit) => (
        <Note key={limit} tone="warn">
          {limit}
        </Note>
      ))}
    </Section>
  );
}
