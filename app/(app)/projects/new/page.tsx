import { pageTitle } from "@/components/messages/page-title";
import { NewProject } from "@/components/projects/new-project";
import { signedInApi } from "@/server/api/web-pages";

export const generateMetadata = pageTitle("newProject");

export default async function NewProjectPage() {
  const api = await signedInApi();
  return <NewProject mayUsePaths={(await api.people.me()).isOperator} />;
}
