import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import type { MissionStatus } from "@/server/modules/missions/schemas";

/** Only a single mission has a stream of events, so lists ask again while their tab is in view. */
export const LIST_REFRESH_MS = 3_000;

interface Filter {
  status?: MissionStatus[];
  projectId?: string;
  search?: string;
  limit?: number;
}

/** The missions that match, a page at a time, kept fresh. */
export function useMissions(filter: Filter) {
  const query = useInfiniteQuery(
    useTRPC().missions.list.infiniteQueryOptions(filter, {
      getNextPageParam: (page) => page.nextCursor,
      placeholderData: keepPreviousData,
      refetchInterval: LIST_REFRESH_MS,
    }),
  );
  return { query, missions: query.data?.pages.flatMap((page) => page.items) };
}
