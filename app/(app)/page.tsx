import { OPEN_MISSIONS, RECENT_MISSIONS } from "@/components/home/filters";
import { Home } from "@/components/home/home";
import { pageTitle } from "@/components/messages/page-title";
import { signedInApi } from "@/server/api/web-pages";

export const generateMetadata = pageTitle("home");

export default async function HomePage() {
  const api = await signedInApi();
  const [connections, projects, open, recent] = await Promise.all([
    api.models.list(),
    api.projects.list(),
    api.missions.list(OPEN_MISSIONS),
    api.missions.list(RECENT_MISSIONS),
  ]);
  const hasProject = projects.some((project) => !project.isDemo);
  return <Home hasModel={connections.length > 0} hasProject={hasProject} initial={{ open, recent }} />;
}
