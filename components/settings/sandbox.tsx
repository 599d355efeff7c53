import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Awaited, ErrorNote } from "@/components/ui/note";
import { Section } from "@/components/ui/page";
import { Badge, Prose } from "@/components/ui/text";

const ROW = "flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3";

function LoopbackConsent({ isGiven }: { isGiven: boolean }) {
  const t = useTranslations("sandbox.loopback");
  const update = useMutation(useTRPC().sandboxes.update.mutationOptions());
  return (
    <div className={`card ${ROW}`}>
      <div className="flex-1 basis-72">
        <h3 className="flex items-center gap-2 font-medium">
          {t("title")}
          <Badge>{t(isGiven ? "isOpen" : "isClosed")}</Badge>
        </h3>
        <p className="text-muted">{t("why")}</p>
        <p className="text-muted">{t("risk")}</p>
        {isGiven && <ErrorNote error={update.error} />}
      </div>
      {isGiven ? (
        <Button busy={update.isPending} onClick={() => update.mutate({ hostLoopback: false })}>
          {t("close")}
        </Button>
      ) : (
        <Confirm
          title={t("question")}
          consequence={t("risk")}
          confirmLabel={t("open")}
          onConfirm={() => update.mutateAsync({ hostLoopback: true })}
        >
          <Button>{t("open")}</Button>
        </Confirm>
      )}
    </div>
  );
}

export function Sandbox() {
  const t = useTranslations("sandbox");
  const trpc = useTRPC();
  const { data, error } = useQuery(trpc.sandboxes.get.queryOptions());
  const update = useMutation(trpc.sandboxes.update.mutationOptions());
  return (
    <Section id="sandbox" title={t("title")} description={t("description")}>
      {!data && <Awaited error={error} />}
      {data && (
        <ul className="card divide-y">
          {data.kinds.map(({ kind, fault }) => (
            <li key={kind} className={ROW}>
              <div className="min-w-0 flex-1 basis-72">
                <h3 className="flex items-center gap-2 font-medium">
                  {kind}
                  {kind === data.sandbox && <Badge>{t("inUse")}</Badge>}
                </h3>
                <p className="text-muted">{t(`kinds.${kind}`)}</p>
                {fault && <Prose className="text-warn">{t("fault", { fault })}</Prose>}
              </div>
              {kind !== data.sandbox && !fault && (
                <Button busy={update.isPending} onClick={() => update.mutate({ sandbox: kind })}>
                  {t("use", { kind })}
                </Button>
              )}
            </li>
          ))}
        </ul>
      )}
      <ErrorNote error={update.error} />
      {data?.sandbox === "landstrip" && <LoopbackConsent isGiven={data.hostLoopback} />}
    </Section>
  );
}
