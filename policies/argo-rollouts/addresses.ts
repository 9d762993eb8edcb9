import {
  allOf,
  anyOf,
  check,
  choose,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  passes,
  rule,
  untyped,
  when,
} from "vapsmith";
import { metrics } from "./kinds.ts";
import { TAG, withMetric } from "./samples.ts";

/** What Go's HTTP client can call, or text up to a tag that an argument could make so. */
const CALLABLE = /^(https?:\/\/(\S*@)?([^\s/?#:]+|\[\S*\]|:\d)(:?\d*)([/?].*)?(#|$)|(https?:\/\/\S*|[htps:/]*){{)/i;

const CALLERS = ["prometheus", "web", "graphite", "kayenta", "skywalking"];

const calling = (address: string, more: object = {}): object =>
  withMetric({ provider: { prometheus: { address, ...more } } });
const web = (fields: object): object => withMetric({ provider: { web: { url: "https://example.com", ...fields } } });
const wavefront = (address: string): object => withMetric({ provider: { wavefront: { address } } });
const oauth2 = (tokenUrl: string): object => ({
  authentication: { oauth2: { tokenUrl, clientId: "a", clientSecret: "b" } },
});

const providerAddress = rule({
  id: "an-provider-address",
  description: "A provider's address is an http or https URL, except Wavefront's, which is a key of a Secret.",
  source: "metricproviders/prometheus/prometheus.go, NewPrometheusAPI, and the other providers",
  on: metrics,
  check: (all) =>
    all.each(({ provider }) => [
      listOf(...CALLERS).each((name) => {
        const settings = untyped(provider).get(name);
        const address = settings.get(choose(name.eq("web"), "url", "address")).asString();
        const tokenUrl = settings.get("authentication", "oauth2", "tokenUrl").asString();
        return when(
          has(settings),
          // The controller's environment may hold the address of Prometheus.
          check(
            address.matches(CALLABLE).or(allOf(address.isEmpty(), name.eq("prometheus"))),
            msg`"${address}" is no URL; write it as http://host:port`,
          ),
          check(anyOf(tokenUrl.matches(CALLABLE), tokenUrl.isEmpty()), "is no http or https URL"),
        );
      }),
      forbid(provider.wavefront.address.matches("^[^{]*[:/]"), "must be a bare host name"),
    ]),
  fixtures: [
    ...[
      "prometheus:9090",
      "prometheus.monitoring",
      "http:/prometheus",
      "http://",
      "tcp://prometheus",
      "http://prometheus:port",
      " http://prometheus",
      "http://prometheus/\n",
      `prometheus.${TAG}:9090`,
    ].map((address) => flags(JSON.stringify(address), calling(address), "prometheus.address: ")),
    flags("a web metric", web({ url: "example.com/health" }), 'web.url: "example.com/health" is no URL'),
    ...["graphite", "kayenta", "skywalking"].map((name) =>
      flags(`none for ${name}`, withMetric({ provider: { [name]: {} } }), `${name}.address: "" is no URL`),
    ),
    flags("a token's address", web(oauth2("example.com/token")), "oauth2.tokenUrl: is no"),
    flags("a scheme for Wavefront", wavefront("https://example.com"), "wavefront.address: must be"),
    ...[
      "",
      "HTTP://prometheus_1:9090/a b?c#d",
      "https://me:p@ss@[fd00::1]:9090",
      "http://:9090",
      `${TAG}:9090`,
      `http${TAG}://prometheus`,
      "http://prometheus.{{ args.n }}:9090",
    ].map((address) => passes(`"${address}"`, calling(address))),
    passes("a token's URL", calling("http://prometheus", oauth2("https://example.com/token"))),
    passes("a host for Wavefront", wavefront("example.wavefront.com")),
  ],
});

const webBody = rule({
  id: "an-web-body",
  description: "A web metric sends a body only with a method other than GET, the default.",
  source: "metricproviders/webmetric/webmetric.go, Run",
  on: metrics,
  check: (all) =>
    all.each(({ provider: { web } }) =>
      forbid(
        anyOf(has(web.jsonBody), web.body.matches("^([^{]|{[^{])")).and(web.method.in(["", "GET"])),
        "must be POST or PUT to send a body",
        web.method,
      ),
    ),
  fixtures: [
    flags("by default", web({ body: '{"a":1}' }), "web.method: must be POST"),
    flags("JSON", web({ method: "GET", jsonBody: { a: 1 } }), "must be POST"),
    passes("POST", web({ method: "POST", body: "a" })),
    passes("a body that may be empty", web({ body: TAG })),
  ],
});

const webJsonPath = rule({
  id: "an-web-json-path",
  description: "A web metric's jsonPath has braces; without them the result is that very text.",
  severity: "warn",
  source: "metricproviders/webmetric/webmetric.go, NewWebMetricJsonParser",
  on: metrics,
  check: (all) =>
    all.each(({ provider: { web } }) =>
      when(isSet(web.jsonPath), check(web.jsonPath.contains("{"), "is read as plain text; write it as {$.field}")),
    ),
  fixtures: [
    flags("no braces", web({ jsonPath: "$.data.ok" }), "web.jsonPath: is read as plain text"),
    passes("braces", web({ jsonPath: "{$.data.ok}" })),
    passes("none", web({})),
  ],
});

export const addressRules = [providerAddress, webBody, webJsonPath];
