import { pageTitle } from "@/components/messages/page-title";
import { MissionList } from "@/components/missions/mission-list";
import { signedInApi } from "@/server/api/web-pages";

export const generateMetadata = pageTitle("missions");

export default async function MissionsPage() {
  const api = await signedInApi();
  return <MissionList projects={await api.projects.list()} />;
}
