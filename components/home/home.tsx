"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type Outputs, useTRPC } from "@/components/api/trpc";
import { MissionRows, needsPerson } from "@/components/missions/mission-rows";
import { NewMissionButton } from "@/components/missions/new-mission-button";
import { LIST_REFRESH_MS } from "@/components/missions/use-missions";
import { ErrorNote } from "@/components/ui/note";
import { Page, Section } from "@/components/ui/page";
import { OPEN_MISSIONS, RECENT_MISSIONS } from "./filters";
import { FirstSteps } from "./first-steps";

interface Props {
  hasModel: boolean;
  hasProject: boolean;
  initial: Record<"open" | "recent", Outputs["missions"]["list"]>;
}

export function Home({ hasModel, hasProject, initial }: Props) {
  const t = useTranslations();
  const { list } = useTRPC().missions;
  const live = { refetchInterval: LIST_REFRESH_MS };
  const open = useQuery({ ...list.queryOptions(OPEN_MISSIONS), ...live, initialData: initial.open });
  const recent = useQuery({ ...list.queryOptions(RECENT_MISSIONS), ...live, initialData: initial.recent });

  const all = [...open.data.items, ...recent.data.items];
  const hasOwnMission = all.some((mission) => !mission.isDemo);
  const groups = {
    needsYou: open.data.items.filter(needsPerson),
    running: open.data.items.filter((mission) => !needsPerson(mission)),
    recent: recent.data.items,
  };

  return (
    <Page
      title={t(all.length > 0 ? "pages.home" : "home.welcome")}
      actions={hasOwnMission && <NewMissionButton />}
    >
      <ErrorNote error={open.error} />
      {!hasOwnMission && <FirstSteps hasModel={hasModel} hasProject={hasProject} />}
      {all.length > 0 &&
        (["needsYou", "running", "recent"] as const).map((group) => (
          <Section key={group} title={t(`home.${group}.title`)}>
            {groups[group].length > 0 ? (
              <MissionRows missions={groups[group]} />
            ) : (
              <p className="rounded-lg border border-dashed px-4 py-3 text-muted">
                {t(`home.${group}.none`)}
              </p>
            )}
          </Section>
        ))}
      {(open.data.nextCursor || recent.data.nextCursor) && (
        <Link href="/missions" className="link w-fit">
          {t("home.more")}
        </Link>
      )}
    </Page>
  );
}
