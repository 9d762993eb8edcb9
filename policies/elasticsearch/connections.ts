import { allOf, anyOf, check, flags, forbid, has, isSet, listOf, msg, passes, rule, when, type List } from "vapsmith";
import { VALIDATION, isBelow, isMonitored } from "./cluster.ts";
import { cluster, ofVersion } from "./samples.ts";
import { Elasticsearch, type ElasticsearchRefsHolder } from "./shapes.generated.ts";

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
  on: Elasticsearch,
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
    passes("a self-signed certificate", withTls(true, false)),
    passes("a certificate of one's own", withTls(true, true, "tls")),
    passes("plain HTTP", withTls(false, true)),
  ],
});

const monitoringOf = ({ spec: { monitoring } }: Elasticsearch): List<ElasticsearchRefsHolder> =>
  listOf(monitoring.metrics, monitoring.logs);

const monitored = (what: string, refs: readonly object[], version = "8.15.0"): object =>
  ofVersion(version, { [`spec.monitoring.${what}.elasticsearchRefs`]: refs });

const monitoringVersion = rule({
  id: "es-monitoring-version",
  description: "Stack monitoring is used from version 7.14.0 on only.",
  source: "pkg/controller/common/stackmon/validations, Validate",
  on: Elasticsearch,
  check: (es) =>
    monitoringOf(es).each((holder) =>
      forbid(allOf(isMonitored(holder), isBelow(es.spec.version, "7.14.0-SNAPSHOT")), "needs version 7.14.0 or later"),
    ),
  fixtures: [
    flags("7.13", monitored("logs", [{ name: "a" }], "7.13.4"), "logs.elasticsearchRefs: needs version 7.14.0"),
    passes("a snapshot of 7.14", monitored("metrics", [{ name: "a" }], "7.14.0-SNAPSHOT")),
    passes("no reference", monitored("metrics", [], "7.13.4")),
    passes("an empty reference", monitored("metrics", [{}], "7.13.4")),
  ],
});

const monitoringOneRef = rule({
  id: "es-monitoring-one-ref",
  description: "Metrics go to one cluster, and so do logs.",
  source: "pkg/controller/common/stackmon/validations, Validate",
  on: Elasticsearch,
  check: (es) =>
    monitoringOf(es).each((holder) =>
      forbid(allOf(holder.elasticsearchRefs.size().gt(1), isMonitored(holder)), "has several references; keep one"),
    ),
  fixtures: [
    flags("two", monitored("metrics", [{ name: "a" }, { secretName: "b" }]), "metrics.elasticsearchRefs: has several"),
    passes("one", monitored("logs", [{ name: "a" }])),
    passes("one beside an empty one", monitored("logs", [{ name: "a" }, {}])),
  ],
});

const monitoringRefShape = rule({
  id: "es-monitoring-ref-shape",
  description: "A monitoring reference names either a cluster, with its namespace and service, or a Secret.",
  source: "pkg/apis/common/v1, ObjectSelector.IsValid",
  on: Elasticsearch,
  check: (es) =>
    monitoringOf(es).each(({ elasticsearchRefs }) =>
      elasticsearchRefs.each(({ name, secretName, namespace, serviceName }) => [
        forbid(allOf(isSet(secretName), isSet(name)), "cannot stand beside name; keep one"),
        forbid(
          allOf(name.isEmpty(), anyOf(isSet(namespace), isSet(serviceName))),
          "is needed beside namespace or serviceName",
        ),
      ]),
    ),
  fixtures: [
    flags("both names", monitored("logs", [{ name: "a", secretName: "b" }]), "secretName: cannot stand beside name"),
    flags("a Secret with a namespace", monitored("logs", [{ secretName: "b", namespace: "c" }]), "name: is needed"),
    flags("a service alone", monitored("metrics", [{ serviceName: "c" }]), "name: is needed"),
    passes("a cluster", monitored("logs", [{ name: "a", namespace: "b", serviceName: "c" }])),
    passes("a Secret", monitored("logs", [{ secretName: "a" }])),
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

export const connectionRules = [
  sanIp,
  clientAuthNeedsTls,
  monitoringVersion,
  monitoringOneRef,
  monitoringRefShape,
  remoteApiKeyVersion,
];
