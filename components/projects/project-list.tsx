"use client";

import { useQuery } from "@tanstack/react-query";
import { FolderGit2, Plus } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { useTRPC } from "@/components/api/trpc";
import { DemoBadge } from "@/components/missions/demo";
import { LinkButton } from "@/components/ui/button";
import { Empty, Page } from "@/components/ui/page";
import type { ProjectView } from "@/server/modules/projects/schemas";

function NewProjectButton() {
  const t = useTranslations("pages");
  return (
    <LinkButton href="/projects/new" variant="primary" icon={Plus}>
      {t("newProject")}
    </LinkButton>
  );
}

export function NoProjects() {
  const t = useTranslations("projects");
  return (
    <Empty icon={FolderGit2} title={t("none")} advice={t("noneAdvice")}>
      <NewProjectButton />
    </Empty>
  );
}

export function ProjectList({ initial }: { initial: ProjectView[] }) {
  const t = useTranslations();
  const { data: projects } = useQuery({ ...useTRPC().projects.list.queryOptions(), initialData: initial });
  if (projects.length === 0) {
    return (
      <Page title={t("pages.projects")}>
        <NoProjects />
      </Page>
    );
  }
  return (
    <Page title={t("pages.projects")} actions={<NewProjectButton />}>
      <ul className="card divide-y overflow-hidden">
        {projects.map((project) => (
          <li key={project.id}>
            <Link
              href={`/projects/${project.id}`}
              prefetch={false}
              className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-sunken"
            >
              <FolderGit2 className="text-muted" />
              <div className="min-w-0 flex-1">
                <p className="flex items-center gap-2 font-medium">
                  <span className="truncate">{project.name}</span>
                  {project.isDemo && <DemoBadge />}
                </p>
                <p className="truncate text-muted text-xs">
                  {project.origin === "hosted" ? t("projects.hosted") : project.cloneFrom}
                </p>
              </div>
              <code className="max-w-32 truncate text-muted text-xs">{project.defaultBranch}</code>
            </Link>
          </li>
        ))}
      </ul>
    </Page>
  );
}
