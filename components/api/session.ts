import { isTRPCClientError } from "@trpc/client";

/** Sends a person whose session has ended to sign in, from where they come back to this page. */
export function leaveIfSignedOut(error: unknown): void {
  if (!isTRPCClientError(error) || error.data?.code !== "UNAUTHORIZED") return;
  location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
}
