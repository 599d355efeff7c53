"use client";

import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { useTRPC } from "@/components/api/trpc";
import { DemoBadge } from "@/components/missions/demo";
import { MissionRows } from "@/components/missions/mission-rows";
import { NewMissionButton } from "@/components/missions/new-mission-button";
import { useMissions } from "@/components/missions/use-missions";
import { Button } from "@/components/ui/button";
import { Awaited } from "@/components/ui/note";
import { Page, Section } from "@/components/ui/page";
import type { ProjectView } from "@/server/modules/projects/schemas";
import { Commands } from "./commands";
import { ProjectSettings } from "./project-settings";
import { Repository } from "./repository";

function ProjectMissions({ projectId }: { projectId: string }) {
  const t = useTranslations();
  const { missions, query } = useMissions({ projectId, limit: 5 });
  return (
    <Section title={t("pages.missions")}>
      {!missions && <Awaited error={query.error} />}
      {missions?.length === 0 && (
        <p className="rounded-lg border border-dashed px-4 py-3 text-muted">{t("project.noMissions")}</p>
      )}
      {missions && missions.length > 0 && <MissionRows missions={missions} />}
      {query.hasNextPage && (
        <Button className="self-center" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          {t("missions.older")}
        </Button>
      )}
    </Section>
  );
}

export function Project({ initial }: { initial: ProjectView }) {
  const t = useTranslations("pages");
  const { id } = initial;
  const { data: project } = useQuery({
    ...useTRPC().projects.get.queryOptions({ id }),
    initialData: initial,
  });
  return (
    <Page
      title={project.name}
      trail={[{ href: "/projects", label: t("projects") }]}
      badges={project.isDemo && <DemoBadge />}
      actions={<NewMissionButton projectId={id} />}
    >
      <Repository project={project} />
      <Commands project={project} />
      <ProjectMissions projectId={id} />
      <ProjectSettings project={project} />
    </Page>
  );
}
