import { BlockList, isIP } from "node:net";

const LOOPBACK = ["127.0.0.0/8", "::1"];

/**
 * The proxy that the environment names for a server, by Go's rules, which kubectl follows. The packages that read these
 * variables know no address ranges, and a cluster is often exempted by one.
 *
 * @example proxyFor(new URL("https://10.0.0.1"), { HTTPS_PROXY: "proxy:3128", NO_PROXY: "10.0.0.0/8" }) // undefined
 */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const proxy = read(server.protocol === "http:" ? "HTTP_PROXY" : "HTTPS_PROXY");
  const exempt = [...LOOPBACK, ...read("NO_PROXY").toLowerCase().split(",")];
  if (proxy === "" || server.hostname === "localhost" || exempt.some((entry) => covers(entry.trim(), server))) return;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(entry: string, server: URL): boolean {
  if (entry === "*") return true;
  const [, pattern = entry, port] = isIP(entry) ? [] : (/^\[?([^\]]+)\]?:(\d+)$/.exec(entry) ?? []);
  if (port !== undefined && port !== (server.port || (server.protocol === "http:" ? "80" : "443"))) return false;
  const host = server.hostname.replace(/^\[|\]$/g, "");
  if (isIP(host)) return isInRange(host, pattern);
  return host === pattern || host.endsWith(pattern.replace(/^(\*?\.)?/, "."));
}

function isInRange(address: string, range: string): boolean {
  const [family, width] = isIP(address) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
  const [, network = "", bits = width] = /^([^/]*)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(network) !== isIP(address) || Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}
