import { Plus } from "lucide-react";
import { useTranslations } from "next-intl";
import { LinkButton } from "@/components/ui/button";

export function NewMissionButton({ projectId }: { projectId?: string }) {
  const t = useTranslations("pages");
  return (
    <LinkButton
      href={projectId ? `/missions/new?project=${projectId}` : "/missions/new"}
      variant="primary"
      icon={Plus}
    >
      {t("newMission")}
    </LinkButton>
  );
}
