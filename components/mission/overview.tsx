import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useMoney } from "@/components/ui/format";
import { type AnyStatus, StatusIcon } from "@/components/ui/status";
import type { MissionView } from "@/server/modules/missions/schemas";

type Props = { mission: MissionView };

function Figure({
  label,
  value,
  share,
  children,
}: {
  label: string;
  value: ReactNode;
  share?: number;
  children: ReactNode;
}) {
  return (
    <div className="flex min-w-0 flex-col gap-1 px-4 py-3">
      <dt className="text-muted text-xs">{label}</dt>
      <dd className="flex min-h-6 flex-wrap items-center gap-x-3 font-semibold text-base tabular-nums">
        {value}
        {share !== undefined && (
          <span className="h-1.5 min-w-12 flex-1 overflow-hidden rounded-full bg-hover">
            <span
              className="block h-full bg-solid transition-[width]"
              style={{ width: `${Math.min(share, 1) * 100}%` }}
            />
          </span>
        )}
      </dd>
      <dd className="wrap-anywhere text-muted text-xs">{children}</dd>
    </div>
  );
}

function Phases({ mission }: Props) {
  const t = useTranslations("mission");
  const statusOf = (index: number): AnyStatus => {
    if (index === mission.phase) return mission.status;
    return index < mission.phase ? "done" : "pending";
  };
  const count = (status: AnyStatus) => mission.tasks.filter((task) => task.status === status).length;
  const phases = (
    <ol className="flex flex-wrap items-center gap-x-4 font-medium text-sm">
      {mission.phases.map((phase, index) => (
        <li
          key={phase}
          aria-current={index === mission.phase ? "step" : undefined}
          className="flex items-center gap-1.5"
        >
          <StatusIcon status={statusOf(index)} />
          {t("phase", { phase })}
        </li>
      ))}
    </ol>
  );
  return (
    <Figure label={t("phases")} value={phases}>
      {t(`now.${mission.status}`, { running: count("running"), queued: count("queued") })}
    </Figure>
  );
}

function Progress({ mission: { tasksLanded: landed, tasksTotal: total, targetBranch } }: Props) {
  const t = useTranslations();
  return (
    <Figure
      label={t("mission.progress")}
      value={total === null ? t("missions.noPlan") : t("missions.landed", { landed, total })}
      share={total === null ? undefined : landed / total}
    >
      {t("mission.onBranch", { branch: targetBranch })}
    </Figure>
  );
}

function Spend({ mission }: Props) {
  const t = useTranslations("spend");
  const money = useMoney();
  const { spentMicros, budgetMicros, reservedMicros, usage } = mission;
  if (mission.isDemo || !mission.hasModel) {
    return (
      <Figure label={t("title")} value="—">
        {t(mission.isDemo ? "demo" : "unmeasured")}
      </Figure>
    );
  }
  const measured = usage.calls - usage.unmeasuredCalls;
  const facts = [
    t("calls", { count: usage.calls }),
    measured > 0 && t("tokens", usage),
    reservedMicros > 0 && t("reserved", { amount: money(reservedMicros) }),
    usage.unmeasuredCalls > 0 && t("unmeasuredCalls", { count: usage.unmeasuredCalls }),
    mission.agentCommand && t("planningOnly"),
  ];
  return (
    <Figure
      label={t("title")}
      value={t("ofBudget", { spent: money(spentMicros), budget: money(budgetMicros) })}
      share={budgetMicros > 0 ? spentMicros / budgetMicros : 0}
    >
      {facts.filter(Boolean).join(" · ")}
    </Figure>
  );
}

/** What is happening, how far it has come, and what it costs. */
export function Overview({ mission }: Props) {
  return (
    <dl className="card grid max-lg:divide-y lg:grid-cols-3 lg:divide-x">
      <Phases mission={mission} />
      <Progress mission={mission} />
      <Spend mission={mission} />
    </dl>
  );
}
