import { pageTitle } from "@/components/messages/page-title";
import { NewMission } from "@/components/missions/new-mission";
import { orNotFound, signedInApi } from "@/server/api/web-pages";

export const generateMetadata = pageTitle("newMission");

type Props = { searchParams: Promise<{ project?: string; parent?: string }> };

export default async function NewMissionPage({ searchParams }: Props) {
  const query = await searchParams;
  const api = await signedInApi();
  const [projects, connections, parent] = await Promise.all([
    api.projects.list(),
    api.models.list(),
    query.parent ? orNotFound(api.missions.get({ id: query.parent })) : null,
  ]);
  return (
    <NewMission projects={projects} connections={connections} parent={parent} projectId={query.project} />
  );
}
