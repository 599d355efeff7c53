import { useSearchParams } from "next/navigation";

/** Sets parameters of the address, or with an empty value removes them, without asking the server. */
function update(changes: Record<string, string | null>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
}

/** State that a reload or a shared link keeps. */
export function useUrlState() {
  return [useSearchParams(), update] as const;
}
