import { ChevronDown, Download, GitBranch } from "lucide-react";
import { useTranslations } from "next-intl";
import { Popover } from "radix-ui";
import { CloneCommand } from "@/components/projects/clone-command";
import { Button, buttonClass } from "@/components/ui/button";
import type { MissionView } from "@/server/modules/missions/schemas";

export function LandedCode({ mission }: { mission: MissionView }) {
  const t = useTranslations("mission");
  return (
    <>
      <a
        href={`/missions/${mission.id}/download`}
        className={buttonClass(mission.status === "completed" ? "primary" : "secondary")}
      >
        <Download />
        {t("download")}
      </a>
      <Popover.Root>
        <Popover.Trigger asChild>
          <Button icon={GitBranch}>
            {t("clone")}
            <ChevronDown className="size-3.5 text-muted" />
          </Button>
        </Popover.Trigger>
        <Popover.Content
          aria-label={t("clone")}
          align="end"
          sideOffset={6}
          collisionPadding={16}
          className="card z-50 w-[min(36rem,100vw-2rem)] p-3 shadow-lg"
        >
          <CloneCommand project={mission.project} branch={mission.targetBranch} />
        </Popover.Content>
      </Popover.Root>
    </>
  );
}
