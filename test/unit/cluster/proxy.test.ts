import { expect, test } from "vitest";
import { proxyFor } from "../../../src/cluster/proxy.ts";

const PROXY = "http://proxy.test:3128";

test.each([
  ["https://api.kube.test", "", true],
  ["https://api.kube.test", "*", false],
  ["https://api.kube.test", "other.test, KUBE.test", false],
  ["https://api.kube.test", "*.kube.test", false],
  ["https://api.kube.test", "ube.test", true],
  ["https://kube.test", ".kube.test", true],
  ["https://kube.test", "kube.test:443", false],
  ["https://kube.test:6443", "kube.test:443", true],
  ["https://192.0.2.7", "192.0.2.0/24", false],
  ["https://192.0.2.7", "192.0.2.7", false],
  ["https://192.0.2.7", "192.0.2.128/25,2.7,192.0.2.7/99,::/0", true],
  ["https://[2001:db8::1]:6443", "2001:db8::/32", false],
  ["https://[2001:db8::1]:6443", "[2001:db8::1]:6443", false],
  ["https://[2001:db8::1]:6443", "2001:db8::2", true],
  ["https://127.0.0.2:6443", "", false],
  ["https://[::1]", "", false],
  ["https://localhost", "", false],
])("%s with NO_PROXY=%j goes through the proxy: %s", (server, NO_PROXY, isProxied) => {
  expect(proxyFor(new URL(server), { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(isProxied ? PROXY : undefined);
});

test("each protocol has its variable, in either case, and a bare address is HTTP", () => {
  const env = { https_proxy: "proxy.test:3128", HTTP_PROXY: "socks5://other.test" };
  expect(proxyFor(new URL("https://kube.test"), env)).toBe(PROXY);
  expect(proxyFor(new URL("http://kube.test"), env)).toBe("socks5://other.test");
});
