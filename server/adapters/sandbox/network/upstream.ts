import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import { authorityOf, type Endpoint, endpointOf, isLoopback } from "./allowed-hosts";

/** The proxy that the host's own environment names for an endpoint. */
function upstreamFor(scheme: "http" | "https", endpoint: Endpoint): URL | null {
  const address = isLoopback(endpoint) ? "" : getProxyForUrl(`${scheme}://${authorityOf(endpoint)}`);
  if (!address) return null;
  // The library gives a bare `host:port` the scheme of the target, while curl and npm take it for plain HTTP.
  const wasBare = !Object.values(process.env).includes(address);
  return new URL(wasBare ? address.replace(/^https:/, "http:") : address);
}

function requestThrough(upstream: URL, options: http.RequestOptions): http.ClientRequest {
  const headers = { ...options.headers } as http.OutgoingHttpHeaders;
  if (upstream.username) {
    const credentials = decodeURIComponent(`${upstream.username}:${upstream.password}`);
    headers["proxy-authorization"] = `Basic ${Buffer.from(credentials).toString("base64")}`;
  }
  const client = upstream.protocol === "https:" ? https : http;
  const { host, port } = endpointOf(upstream);
  // Node would otherwise take the name to verify from the Host header, which names the target.
  const servername = net.isIP(host) ? "" : host;
  return client.request({ ...options, host, port, headers, servername });
}

export async function openTunnel(endpoint: Endpoint, signal: AbortSignal): Promise<net.Socket> {
  const upstream = upstreamFor("https", endpoint);
  if (!upstream) {
    const socket = net.connect({ ...endpoint, signal, noDelay: true, allowHalfOpen: true });
    await once(socket, "connect");
    return socket;
  }

  const target = authorityOf(endpoint);
  const options = { method: "CONNECT", path: target, headers: { host: target }, agent: false, signal };
  const [response, socket, head] = await once(requestThrough(upstream, options).end(), "connect");
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the host's proxy answered ${response.statusCode}`);
  }
  socket.unshift(head);
  return socket;
}

export function openRequest(url: URL, options: http.RequestOptions): http.ClientRequest {
  const endpoint = endpointOf(url);
  const upstream = upstreamFor("http", endpoint);
  const path = url.pathname + url.search;
  if (upstream) return requestThrough(upstream, { ...options, path: url.origin + path });
  return http.request({ ...options, ...endpoint, path });
}
