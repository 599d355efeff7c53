/** Next tells a layout nothing of the address, so the web server passes it on in this header. */
export const REQUESTED_PATH_HEADER = "x-millwright-path";

const SELF = "http://self.invalid";

/** Where to go after signing in: `wanted` if it is a path of this app, else the home page. */
export function returnPath(wanted: unknown): string {
  const url = typeof wanted === "string" ? URL.parse(wanted, SELF) : null;
  // A browser reads a path that begins with two slashes as another host.
  if (url?.origin !== SELF || url.pathname.startsWith("//")) return "/";
  // Next's router adds this to the addresses that it fetches.
  url.searchParams.delete("_rsc");
  return url.pathname + url.search;
}

export function signInPath(wanted: unknown): string {
  const next = returnPath(wanted);
  return next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`;
}
