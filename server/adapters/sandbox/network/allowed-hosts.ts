import net from "node:net";

const PUBLIC_REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com"],
  ...["pypi.org", "files.pythonhosted.org"],
  ...["proxy.golang.org", "sum.golang.org"],
  ...["index.crates.io", "static.crates.io"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
  ...["api.nuget.org", "globalcdn.nuget.org"],
];

export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"];

export interface Endpoint {
  /** An IPv6 address has no brackets. */
  host: string;
  port: number;
}

export function endpointOf(url: URL): Endpoint {
  const defaultPort = url.protocol === "https:" ? 443 : 80;
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || defaultPort) };
}

export const authorityOf = ({ host, port }: Endpoint): string =>
  net.isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;

export const isLoopback = ({ host }: Endpoint): boolean =>
  LOOPBACK_NAMES.includes(host) || (net.isIPv4(host) && host.startsWith("127."));

/** The public registries and the host's mirrors, each on its own port alone. */
export function allowedEndpoints(mirrors: URL[]): Endpoint[] {
  const remote = mirrors.filter((url) => url.protocol !== "file:");
  return [...PUBLIC_REGISTRIES.map((host) => ({ host, port: 443 })), ...remote.map(endpointOf)];
}
