import { pageTitle } from "@/components/messages/page-title";
import { ProjectList } from "@/components/projects/project-list";
import { signedInApi } from "@/server/api/web-pages";

export const generateMetadata = pageTitle("projects");

export default async function ProjectsPage() {
  const api = await signedInApi();
  return <ProjectList initial={await api.projects.list()} />;
}
