import { pageTitle } from "@/components/messages/page-title";
import { Settings } from "@/components/settings/settings";
import { signedInApi } from "@/server/api/web-pages";

export const generateMetadata = pageTitle("settings");

export default async function SettingsPage() {
  const api = await signedInApi();
  const [{ isOperator }, connections] = await Promise.all([api.people.me(), api.models.list()]);
  return <Settings isOperator={isOperator} connections={connections} />;
}
