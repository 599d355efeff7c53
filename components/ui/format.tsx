import { useFormatter, useNow } from "next-intl";

const MICROS_PER_DOLLAR = 1_000_000;
const LOCAL_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const toDollars = (micros: number) => micros / MICROS_PER_DOLLAR;
export const shortCommit = (commit: string) => commit.slice(0, 7);

/** Formats micro-dollars. Below a dollar it keeps more digits, so that a small cost never reads as none. */
export function useMoney() {
  const format = useFormatter();
  return (micros: number) => {
    const dollars = toDollars(micros);
    const maximumFractionDigits = dollars >= 1 ? 2 : dollars >= 0.001 ? 4 : 6;
    return format.number(dollars, { style: "currency", currency: "USD", maximumFractionDigits });
  };
}

export function TimeAgo({ at }: { at: string }) {
  const format = useFormatter();
  const now = useNow({ updateInterval: 10_000 });
  const then = new Date(at);
  return (
    <time dateTime={at} suppressHydrationWarning>
      {format.relativeTime(then, then > now ? then : now)}
    </time>
  );
}

/** The time of day in the browser's zone, so only for what the server does not render. */
export function Clock({ at }: { at: string }) {
  const format = useFormatter();
  const then = new Date(at);
  return (
    <time dateTime={at} title={format.dateTime(then, { dateStyle: "full", timeZone: LOCAL_ZONE })}>
      {format.dateTime(then, { timeStyle: "medium", hourCycle: "h23", timeZone: LOCAL_ZONE })}
    </time>
  );
}
