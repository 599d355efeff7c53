import { useTranslations } from "next-intl";
import { DemoOffer } from "@/components/missions/demo";
import { LinkButton } from "@/components/ui/button";
import { Status } from "@/components/ui/status";

export function FirstSteps({ hasModel, hasProject }: { hasModel: boolean; hasProject: boolean }) {
  const t = useTranslations("home");
  const steps = [
    { name: "model", href: "/settings#models", isDone: hasModel },
    { name: "project", href: "/projects/new", isDone: hasProject },
    { name: "mission", href: "/missions/new", isDone: false },
  ] as const;
  const next = steps.find((step) => !step.isDone);

  return (
    <>
      <p className="-mt-2 text-muted">{t("pitch")}</p>
      <ol className="card divide-y">
        {steps.map((step, index) => (
          <li key={step.name} className="flex flex-wrap items-center gap-x-4 gap-y-2 p-4">
            <span className="grid size-7 place-items-center rounded-full border font-medium text-muted tabular-nums max-sm:hidden">
              {index + 1}
            </span>
            <div className="flex-1 basis-56">
              <h2 className="font-medium">{t(`steps.${step.name}.title`)}</h2>
              <p className="text-muted">{t(`steps.${step.name}.text`)}</p>
            </div>
            {step.isDone ? (
              <Status status="done" />
            ) : (
              <LinkButton href={step.href} variant={step === next ? "primary" : "secondary"}>
                {t(`steps.${step.name}.action`)}
              </LinkButton>
            )}
          </li>
        ))}
      </ol>
      <DemoOffer />
    </>
  );
}
