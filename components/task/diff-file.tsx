import { useTranslations } from "next-intl";
import type { Change, File } from "parse-diff";
import { memo, useState } from "react";
import { Button } from "@/components/ui/button";
import { Fold } from "@/components/ui/fold";
import { Badge } from "@/components/ui/text";

const LINES_AT_A_TIME = 2_000;
const TINTS = { add: "bg-good/10", del: "bg-bad/10", normal: "", hunk: "bg-sunken text-muted" };
const NUMBER = "w-10 shrink-0 select-none pr-2 text-right text-muted";

interface Line {
  type: keyof typeof TINTS;
  content: string;
  before?: number;
  after?: number;
}

export const lineCount = (file: File) => file.chunks.reduce((sum, chunk) => sum + chunk.changes.length, 0);

function toLine(change: Change): Line {
  // Git's remark on a missing final line break is no line of the file.
  if (change.content.startsWith("\\")) return { type: "hunk", content: change.content };
  if (change.type === "normal") return { ...change, before: change.ln1, after: change.ln2 };
  return { ...change, [change.type === "add" ? "after" : "before"]: change.ln };
}

function Lines({ file }: { file: File }) {
  const t = useTranslations("diff");
  const [limit, setLimit] = useState(LINES_AT_A_TIME);
  const lines = file.chunks.flatMap(({ content, changes }): Line[] => [
    { type: "hunk", content },
    ...changes.map(toLine),
  ]);
  if (lines.length === 0) return <p className="px-3 py-2 text-muted">{t("noLines")}</p>;
  return (
    <>
      {lines.slice(0, limit).map(({ type, content, before, after }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line is known only by its place
        <div key={index} className={`flex font-mono text-xs leading-5 ${TINTS[type]}`}>
          <span className={NUMBER}>{before}</span>
          <span className={NUMBER}>{after}</span>
          <span className="wrap-anywhere whitespace-pre-wrap px-2">{content}</span>
        </div>
      ))}
      {lines.length > limit && (
        <Button className="m-2" onClick={() => setLimit(limit + LINES_AT_A_TIME)}>
          {t("moreLines", { count: lines.length - limit })}
        </Button>
      )}
    </>
  );
}

function nameOf({ from, to, new: isNew, deleted }: File): string | undefined {
  if (deleted) return from;
  return isNew || from === to ? to : `${from} → ${to}`;
}

export const DiffFile = memo(function DiffFile({ file, defaultOpen }: { file: File; defaultOpen: boolean }) {
  const t = useTranslations("diff");
  const summary = (
    <>
      <code className="wrap-anywhere text-xs">{nameOf(file)}</code>
      {file.new && <Badge>{t("new")}</Badge>}
      {file.deleted && <Badge>{t("deleted")}</Badge>}
      <span className="ml-auto text-good text-xs tabular-nums">+{file.additions}</span>
      <span className="text-bad text-xs tabular-nums">−{file.deletions}</span>
    </>
  );
  return (
    <Fold summary={summary} defaultOpen={defaultOpen}>
      <Lines file={file} />
    </Fold>
  );
});
