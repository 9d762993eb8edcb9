import { allOf, check, choose, flags, has, listOf, msg, not, passes, unless, when } from "vapsmith";
import type { Rule } from "vapsmith";
import { chartRule } from "./chart-rule.ts";
import { amount, limit } from "./chart.ts";
import { instance } from "./samples.ts";

const VERIFY_MODES = ["none", "peer", "client_once", "fail_if_no_peer_cert"];
const MAILBOXES = ["incomingEmail", "serviceDeskEmail"];
const APP = "global.appConfig";
const INCOMING = `${APP}.incomingEmail`;
const SERVICE_DESK = `${APP}.serviceDeskEmail`;

const app = (settings: object, version?: string): object => instance({ "global.appConfig": settings }, version);
const bothTls = { "global.smtp": { tls: true, starttls_auto: true } };
const mailbox = { enabled: true, address: "gitlab+%{key}@example.com", password: { secret: "mail" } };
const graph = { ...mailbox, inboxMethod: "microsoft_graph", clientSecret: { secret: "graph" } };
const duo = { enabled: true, hostname: "duo.example.com", integrationKey: "a", secretKey: { secret: "duo", key: "k" } };
const providers = (...list: object[]): object => app({ omniauth: { providers: list } });

export const applicationRules: readonly Rule[] = [
  chartRule({
    id: "gl-smtp",
    description: "SMTP has a known verify mode and at most one of TLS and STARTTLS, even while it is off.",
    source: "templates/_checkConfig.tpl",
    check: (chart) => {
      const mode = chart.at("global.smtp.openssl_verify_mode").asString();
      return [
        chart.forbid(
          "global.smtp.openssl_verify_mode",
          not(mode.in(["", ...VERIFY_MODES])),
          msg`"${mode}" is none of ${VERIFY_MODES.join(", ")}`,
        ),
        // Charts 7.0 and 7.1 have this check too, but it reads a key that does not exist.
        chart.forbid(
          "global.smtp.tls",
          allOf(chart.isOn("global.smtp.tls"), chart.isOn("global.smtp.starttls_auto"), chart.since("7.2")),
          "cannot be true together with starttls_auto; port 465 usually takes tls, and 587 starttls_auto",
        ),
      ];
    },
    fixtures: [
      flags("an unknown mode", instance({ "global.smtp.openssl_verify_mode": "off" }), 'mode: "off" is none of none,'),
      flags("both kinds of TLS", instance(bothTls, "7.2.0"), "smtp.tls: cannot be true together"),
      passes("both before they were checked", instance(bothTls, "7.1.0")),
      passes("TLS", instance({ "global.smtp": { tls: true, openssl_verify_mode: "peer" } })),
      passes("STARTTLS", instance({ "global.smtp": { starttls_auto: true, openssl_verify_mode: "" } })),
    ],
  }),
  chartRule({
    id: "gl-mail-delivery",
    description: "Mail is delivered by `sidekiq` or `webhook`, and Microsoft Graph has a tenant and a client.",
    source: "templates/_checkConfig_mailroom.tpl",
    check: (chart) => [
      when(
        chart.since("5.8"),
        listOf(...MAILBOXES).each((name) => {
          const method = chart.at(APP).get(name, "deliveryMethod").asString();
          return check(method.in(["", "sidekiq", "webhook"]), msg`"${method}" is neither sidekiq nor webhook`);
        }),
      ),
      when(
        chart.isOn(`${INCOMING}.enabled`).and(chart.at(`${INCOMING}.inboxMethod`).eq("microsoft_graph")),
        chart.require([`${INCOMING}.tenantId`, `${INCOMING}.clientId`], "is required by microsoft_graph"),
      ),
    ],
    fixtures: [
      flags("no tenant", app({ incomingEmail: { ...graph, clientId: "c" } }), "incomingEmail.tenantId: is required"),
      flags("an unknown method", app({ serviceDeskEmail: { deliveryMethod: "imap" } }, "5.8.0"), '"imap" is neither'),
      passes("a method before it was checked", app({ incomingEmail: { deliveryMethod: "imap" } }, "5.7.0")),
      passes("IMAP", app({ incomingEmail: { ...mailbox, deliveryMethod: "sidekiq" } })),
      passes("Microsoft Graph", app({ incomingEmail: { ...graph, tenantId: "t", clientId: "c" } })),
      passes("incoming email off", app({ incomingEmail: { ...graph, enabled: false } })),
    ],
  }),
  chartRule({
    id: "gl-service-desk",
    description: "Service Desk has incoming email, and both addresses have the placeholder `+%{key}`.",
    source: "templates/_checkConfig_mailroom.tpl",
    check: (chart) =>
      when(
        chart.isOn(`${SERVICE_DESK}.enabled`),
        chart.require(`${INCOMING}.enabled`, "must be true for Service Desk"),
        listOf(...MAILBOXES).each((name) => {
          const address = chart.at(APP).get(name, "address").asString();
          return check(address.contains("+%{key}@"), msg`"${address}" needs +%{key} before the @ for Service Desk`);
        }),
      ),
    fixtures: [
      flags(
        "no incoming email",
        app({ serviceDeskEmail: mailbox, incomingEmail: { ...mailbox, enabled: false } }),
        "incomingEmail.enabled: must be true",
      ),
      flags(
        "a plain address",
        app({ serviceDeskEmail: { ...mailbox, address: "help@example.com" }, incomingEmail: mailbox }),
        'serviceDeskEmail.address: "help@example.com" needs +%{key}',
      ),
      passes("both mailboxes", app({ serviceDeskEmail: mailbox, incomingEmail: mailbox })),
      passes("no Service Desk", app({ incomingEmail: { ...mailbox, address: "gitlab@example.com" } })),
    ],
  }),
  chartRule({
    id: "gl-sentry-dsn",
    description: "Reporting to Sentry has a DSN, for GitLab and for the registry.",
    source: "templates/_checkConfig.tpl and _checkConfig_registry.tpl",
    check: (chart) => [
      when(
        chart.isOn(`${APP}.sentry.enabled`),
        unless(
          chart.isSet(`${APP}.sentry.clientside_dsn`),
          chart.require(`${APP}.sentry.dsn`, "is required, unless clientside_dsn is set"),
        ),
      ),
      when(
        chart.isOn("registry.reporting.sentry.enabled"),
        chart.require("registry.reporting.sentry.dsn", "is required when Sentry is on"),
      ),
    ],
    fixtures: [
      flags("no DSN", app({ sentry: { enabled: true } }), "appConfig.sentry.dsn: is required"),
      flags("none for the registry", instance({ "registry.reporting.sentry.enabled": true }), "reporting.sentry.dsn"),
      passes("a DSN", app({ sentry: { enabled: true, dsn: "https://s" } })),
      passes("a DSN for browsers", app({ sentry: { enabled: true, clientside_dsn: "https://s" } })),
      passes("one for the registry", instance({ "registry.reporting.sentry": { enabled: true, dsn: "https://s" } })),
    ],
  }),
  chartRule({
    id: "gl-docs-host",
    description: "The host of self-hosted documentation is an HTTP or HTTPS URL.",
    source: "templates/_checkConfig.tpl",
    since: "6.2",
    check: (chart) => {
      const host = chart.at(`${APP}.gitlab_docs.host`).asString();
      return chart.forbid(
        `${APP}.gitlab_docs.host`,
        chart.isOn(`${APP}.gitlab_docs.enabled`).and(not(host.matches("^https?://"))),
        msg`"${host}" must start with http:// or https://`,
      );
    },
    fixtures: [
      flags("a bare host", app({ gitlab_docs: { enabled: true, host: "docs" } }), 'host: "docs" must start with'),
      passes("a URL", app({ gitlab_docs: { enabled: true, host: "https://docs.example.com" } })),
      passes("turned off", app({ gitlab_docs: { host: "docs" } })),
    ],
  }),
  chartRule({
    id: "gl-duo-auth",
    description: "Duo authentication has a hostname, an integration key and a secret key.",
    source: "templates/_checkConfig_duoAuth.tpl",
    since: "6.11",
    check: (chart) =>
      when(
        chart.isOn(`${APP}.duoAuth.enabled`),
        chart.require(
          [`${APP}.duoAuth.hostname`, `${APP}.duoAuth.integrationKey`, `${APP}.duoAuth.secretKey`],
          "is required when Duo authentication is on",
        ),
      ),
    fixtures: [
      flags("nothing else", app({ duoAuth: { enabled: true } }), [
        "hostname: is",
        "integrationKey: is",
        "secretKey: is",
      ]),
      passes("all three", app({ duoAuth: duo })),
      passes("turned off", app({ duoAuth: { enabled: false } })),
    ],
  }),
  chartRule({
    id: "gl-omniauth-provider",
    description: "An OmniAuth provider is a reference to a Secret, or a name with at most a label and an icon.",
    source: "templates/_checkConfig_omniauth.tpl",
    since: "6.11",
    check: (chart) =>
      chart
        .at(`${APP}.omniauth.providers`)
        .asList()
        .each((provider) =>
          provider
            .asDict()
            .keys()
            .each((key) =>
              check(
                choose(
                  has(provider.get("secret")),
                  key.in(["secret", "key"]),
                  key.in(["name", "label", "icon"]).or(key.eq("key").and(not(has(provider.get("name"))))),
                ),
                "is not allowed here; give secret and key, with the settings in that Secret, or only name, label and icon",
              ),
            ),
        ),
    fixtures: [
      flags("settings in place", providers({ name: "github", app_id: "a" }), "providers[0].app_id: is not allowed"),
      flags("a name beside a Secret", providers({ secret: "github", name: "github" }), "providers[0].name: is not"),
      flags("a key beside a name", providers({ name: "github", key: "provider" }), "providers[0].key: is not"),
      passes(
        "both forms",
        providers({ secret: "github", key: "provider" }, { name: "kerberos", label: "K", icon: "k" }),
      ),
      flags("settings without a name", providers({ app_id: "a" }), "providers[0].app_id: is not allowed"),
      passes("a key alone", providers({ key: "provider" })),
    ],
  }),
  chartRule({
    id: "gl-webservice-timing",
    description: "A request ends before its worker times out, and a pod's blackout before its grace period ends.",
    source: "templates/_checkConfig_webservice.tpl",
    check: (chart) => {
      const longest = chart.at(`${APP}.maxRequestDurationSeconds`).asInt();
      const timeout = limit(chart.at("global.webservice.workerTimeout"), 60);
      const blackout = amount(chart.at("gitlab.webservice.shutdown.blackoutSeconds"), 10);
      const grace = limit(chart.at("gitlab.webservice.deployment.terminationGracePeriodSeconds"), 30);
      return [
        chart.forbid(
          `${APP}.maxRequestDurationSeconds`,
          longest.gte(timeout),
          msg`${longest} must be below global.webservice.workerTimeout (${timeout})`,
        ),
        chart.forbid(
          "gitlab.webservice.shutdown.blackoutSeconds",
          blackout.gt(grace),
          msg`${blackout} must not exceed deployment.terminationGracePeriodSeconds (${grace})`,
        ),
      ];
    },
    fixtures: [
      flags("as long as the timeout", app({ maxRequestDurationSeconds: 60 }), "Seconds: 60 must be below"),
      flags("a long blackout", instance({ "gitlab.webservice.shutdown.blackoutSeconds": 31 }), "blackoutSeconds: 31"),
      flags(
        "a short grace period",
        instance({ "gitlab.webservice.deployment.terminationGracePeriodSeconds": 9 }),
        "10 must not exceed deployment.terminationGracePeriodSeconds (9)",
      ),
      passes("just below the timeout", app({ maxRequestDurationSeconds: 59 })),
      passes(
        "a longer timeout",
        instance({ "global.appConfig.maxRequestDurationSeconds": 90, "global.webservice.workerTimeout": 95 }),
      ),
      passes("equal periods", instance({ "gitlab.webservice.shutdown.blackoutSeconds": 30 })),
    ],
  }),
];
