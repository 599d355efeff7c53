"use client";

import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createTRPCClient, httpBatchStreamLink, httpSubscriptionLink, splitLink } from "@trpc/client";
import { type ReactNode, useState } from "react";
import type { AppRouter } from "@/server/api/root";
import { leaveIfSignedOut } from "./session";
import { TRPCProvider } from "./trpc";

const url = "/api/trpc";

function createQueryClient(): QueryClient {
  const client: QueryClient = new QueryClient({
    defaultOptions: {
      // Each page brings its data from the server, which a copy kept from an earlier visit would hide.
      // The server may be on this machine, so being offline is no reason to hold a request back.
      queries: { gcTime: 0, retry: false, networkMode: "always" },
      mutations: { networkMode: "always" },
    },
    queryCache: new QueryCache({ onError: leaveIfSignedOut }),
    mutationCache: new MutationCache({
      onError: leaveIfSignedOut,
      // A mutation counts as pending until the page shows its effect.
      onSuccess: (_data, _input, _result, { meta }) => meta?.reload !== false && client.invalidateQueries(),
    }),
  });
  return client;
}

function createApiClient() {
  const link = splitLink<AppRouter>({
    condition: (operation) => operation.type === "subscription",
    true: httpSubscriptionLink({ url }),
    false: httpBatchStreamLink({ url }),
  });
  return createTRPCClient<AppRouter>({ links: [link] });
}

export function ApiProvider({ children }: { children: ReactNode }) {
  const [queryClient] = useState(createQueryClient);
  const [apiClient] = useState(createApiClient);
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider trpcClient={apiClient} queryClient={queryClient}>
        {children}
      </TRPCProvider>
    </QueryClientProvider>
  );
}
