import { allOf, check, flags, forbid, has, msg, passes, rule, when } from "vapsmith";
import { VALIDATION, isBelow, member } from "./stack.ts";
import { cluster, fleetServer, ofVersion } from "./samples.ts";
import { Elasticsearch } from "./shapes.generated.ts";

const OCTET = String.raw`(25[0-5]|(2[0-4]|1\d|[1-9])?\d)`;
const IPV4 = String.raw`(${OCTET}\.){3}${OCTET}`;
const GROUP = "[0-9a-fA-F]{1,4}";
// The groups on both sides of "::" are not added up, so a few addresses that are too long pass.
const ADDRESS = `^(((${GROUP}:){6}|(${GROUP}(:${GROUP})*)?::(${GROUP}:)*)?${IPV4}|(${GROUP}:){7}${GROUP}|(${GROUP}(:${GROUP})*)?::(${GROUP}(:${GROUP})*)?)$`;

const withNames = (...subjectAltNames: readonly object[]): object =>
  cluster({ "spec.http.tls.selfSignedCertificate": { subjectAltNames } });

const sanIp = rule({
  id: "es-san-ip",
  description: "An `ip` among the certificate's alternative names is an IPv4 or IPv6 address.",
  source: `${VALIDATION}, validSanIP`,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.http.tls.selfSignedCertificate.subjectAltNames.each(({ ip }) =>
      check(ip.isEmpty().or(ip.matches(ADDRESS)), msg`"${ip}" is no IP address; a host name goes under dns`),
    ),
  fixtures: [
    ...["es.example.com", "192.0.2.256", "192.0.2.0/24", "192.0.02.1", "2001:db8:1", "1::2::3"].map((ip) =>
      flags(ip, withNames({ ip }), `ip: "${ip}" is no IP address`),
    ),
    passes(
      "addresses and a name",
      withNames(...["192.0.2.255", "::", "2001:DB8::1", "::ffff:192.0.2.1", "1:2:3:4:5:6:7:8"].map((ip) => ({ ip })), {
        dns: "es.example.com",
      }),
    ),
  ],
});

const withTls = (authentication: boolean, disabled: boolean, secretName = ""): object =>
  cluster({
    "spec.http.tls": { client: { authentication }, selfSignedCertificate: { disabled }, certificate: { secretName } },
  });

const clientAuthNeedsTls = rule({
  id: "es-client-auth-needs-tls",
  description: "Client certificates are asked for only where TLS is on.",
  source: `${VALIDATION}, validClientAuthentication`,
  on: member,
  check: ({
    spec: {
      http: { tls },
    },
  }) =>
    forbid(
      allOf(tls.client.authentication, tls.selfSignedCertificate.disabled, tls.certificate.secretName.isEmpty()),
      "needs TLS; enable the self-signed certificate, or give certificate.secretName",
    ),
  fixtures: [
    flags("no certificate", withTls(true, true), "client.authentication: needs TLS"),
    flags(
      "a Fleet Server",
      fleetServer({
        version: "9.5.0",
        http: { tls: { client: { authentication: true }, selfSignedCertificate: { disabled: true } } },
      }),
      "needs TLS",
    ),
    passes("a self-signed certificate", withTls(true, false)),
    passes("a certificate of one's own", withTls(true, true, "tls")),
    passes("plain HTTP", withTls(false, true)),
  ],
});

const server = { "spec.remoteClusterServer.enabled": true };

const remoteApiKeyVersion = rule({
  id: "es-remote-api-key-version",
  description: "Remote clusters with API keys are used from version 8.10.0 on only.",
  source: `${VALIDATION}, supportsRemoteClusterUsingAPIKey`,
  on: Elasticsearch,
  check: ({ spec }) =>
    when(
      isBelow(spec.version, "8.10.0-SNAPSHOT"),
      forbid(spec.remoteClusterServer.enabled, "needs version 8.10.0 or later"),
      spec.remoteClusters.each(({ apiKey }) => forbid(has(apiKey), "needs version 8.10.0 or later")),
    ),
  fixtures: [
    flags("the server on 8.9", ofVersion("8.9.2", server), "remoteClusterServer.enabled: needs version 8.10.0"),
    flags(
      "one key on 8.9",
      ofVersion("8.9.2", { "spec.remoteClusters": [{ name: "a", apiKey: { access: {} } }, { name: "b" }] }),
      "remoteClusters[a].apiKey",
    ),
    passes("a snapshot of 8.10", ofVersion("8.10.0-SNAPSHOT", server)),
  ],
});

export const connectionRules = [sanIp, clientAuthNeedsTls, remoteApiKeyVersion];
