import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { useTranslations } from "next-intl";
import { NO_RELOAD } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { CONTROL } from "@/components/ui/form";
import type { ProjectView } from "@/server/modules/projects/schemas";
import { commandLine } from "./shell-words";

/** Git would name a hosted repository's folder after the id in its address. */
const folderFor = (name: string) =>
  name
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("-") ?? "project";

export function CloneCommand({ project, branch }: { project: ProjectView; branch?: string }) {
  const t = useTranslations("clone");
  const isHosted = project.origin === "hosted";
  const command = commandLine([
    "git",
    "clone",
    ...(branch ? ["--branch", branch] : []),
    project.cloneFrom,
    ...(isHosted ? [folderFor(project.name)] : []),
  ]);
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(command), meta: NO_RELOAD });
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <div className="flex gap-2">
        <input
          readOnly
          aria-label={t("label")}
          value={command}
          onFocus={(event) => event.target.select()}
          className={`${CONTROL} truncate font-mono text-xs`}
        />
        <Button
          icon={copy.isSuccess ? Check : Copy}
          onClick={() => copy.mutate()}
          onBlur={() => copy.reset()}
        >
          {t(copy.isSuccess ? "copied" : "copy")}
        </Button>
      </div>
      {copy.isError && <p className="text-bad text-xs">{t("copyFailed")}</p>}
      {isHosted && <p className="text-muted text-xs">{t("signIn")}</p>}
    </div>
  );
}
