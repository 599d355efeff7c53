"use client";

import { SearchX, Workflow } from "lucide-react";
import { useTranslations } from "next-intl";
import { useEffect, useRef } from "react";
import { Button } from "@/components/ui/button";
import { CONTROL } from "@/components/ui/form";
import { Awaited, ErrorNote } from "@/components/ui/note";
import { Empty, Page } from "@/components/ui/page";
import { useUrlState } from "@/components/ui/use-url-state";
import { MISSION_STATUSES } from "@/server/modules/missions/schemas";
import type { ProjectView } from "@/server/modules/projects/schemas";
import { NewMissionButton } from "./new-mission-button";
import { SelectableMissions } from "./selectable-missions";
import { useMissions } from "./use-missions";

/** The address follows the box a moment late, so it sets the box only while nobody is typing there. */
function SearchBox({ value, onChange }: { value: string; onChange(value: string): void }) {
  const t = useTranslations("missions");
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = value;
  }, [value]);
  return (
    <input
      ref={box}
      type="search"
      aria-label={t("search")}
      placeholder={t("search")}
      maxLength={200}
      onChange={(event) => onChange(event.target.value)}
      className={`${CONTROL} max-sm:col-span-2`}
    />
  );
}

export function MissionList({ projects }: { projects: ProjectView[] }) {
  const t = useTranslations();
  const [url, setUrl] = useUrlState();
  const status = MISSION_STATUSES.find((known) => known === url.get("status"));
  const projectId = url.get("project") || undefined;
  const search = url.get("search") ?? "";
  const { missions, query } = useMissions({ status: status && [status], projectId, search });
  const isFiltered = Boolean(status || projectId || search);

  return (
    <Page title={t("pages.missions")} actions={<NewMissionButton />}>
      <search className="grid grid-cols-2 gap-2 sm:grid-cols-[1fr_12rem_12rem]">
        <SearchBox value={search} onChange={(value) => setUrl({ search: value })} />
        <select
          aria-label={t("missions.status")}
          value={status ?? ""}
          onChange={(event) => setUrl({ status: event.target.value })}
          className={CONTROL}
        >
          <option value="">{t("missions.anyStatus")}</option>
          {MISSION_STATUSES.map((value) => (
            <option key={value} value={value}>
              {t(`status.${value}`)}
            </option>
          ))}
        </select>
        <select
          aria-label={t("missions.project")}
          value={projectId ?? ""}
          onChange={(event) => setUrl({ project: event.target.value })}
          className={CONTROL}
        >
          <option value="">{t("missions.anyProject")}</option>
          {projects.map(({ id, name, isDemo }) => (
            <option key={id} value={id}>
              {isDemo ? t("demo.named", { name }) : name}
            </option>
          ))}
        </select>
      </search>
      {missions ? <ErrorNote error={query.error} /> : <Awaited error={query.error} />}
      {missions?.length === 0 && isFiltered && (
        <Empty icon={SearchX} title={t("missions.noMatches")} advice={t("missions.noMatchesAdvice")}>
          <Button onClick={() => setUrl({ status: null, project: null, search: null })}>
            {t("missions.clearFilters")}
          </Button>
        </Empty>
      )}
      {missions?.length === 0 && !isFiltered && !query.isPlaceholderData && (
        <Empty icon={Workflow} title={t("missions.none")} advice={t("missions.noneAdvice")} />
      )}
      {missions && missions.length > 0 && <SelectableMissions missions={missions} />}
      {query.hasNextPage && (
        <Button className="self-center" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          {t("missions.older")}
        </Button>
      )}
    </Page>
  );
}
