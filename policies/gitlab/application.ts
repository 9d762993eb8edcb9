import { allOf, check, choose, flags, forbid, has, isSet, listOf, msg, not, passes, when } from "vapsmith";
import type { Rule } from "vapsmith";
import { chartRule } from "./chart-rule.ts";
import { isOn, wholeNumber, wholeNumberOr } from "./helm-values.ts";
import { instance } from "./samples.ts";

const VERIFY_MODES = ["none", "peer", "client_once", "fail_if_no_peer_cert"];
const MAILBOXES = ["incomingEmail", "serviceDeskEmail"];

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
    check: ({ global, since }) => {
      const smtp = global.get("smtp");
      const mode = smtp.get("openssl_verify_mode");
      return [
        when(
          isSet(mode),
          check(mode.asString().in(VERIFY_MODES), msg`"${mode}" is none of ${VERIFY_MODES.join(", ")}`),
        ),
        // Charts 7.0 and 7.1 have this check too, but it reads a key that does not exist.
        forbid(
          allOf(isOn(smtp.get("tls")), isOn(smtp.get("starttls_auto")), since("7.2")),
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
    check: ({ app, since }) => {
      const incoming = app.get("incomingEmail");
      return [
        when(
          since("5.8"),
          listOf(...MAILBOXES).each((name) => {
            const method = app.get(name, "deliveryMethod").asString();
            return check(method.in(["", "sidekiq", "webhook"]), msg`"${method}" is neither sidekiq nor webhook`);
          }),
        ),
        when(
          incoming
            .get("inboxMethod")
            .eq("microsoft_graph")
            .and(isOn(incoming.get("enabled"))),
          listOf("tenantId", "clientId").each((key) =>
            check(isSet(incoming.get(key)), "is required by microsoft_graph"),
          ),
        ),
      ];
    },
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
    check: ({ app }) =>
      when(
        isOn(app.get("serviceDeskEmail", "enabled")),
        check(isSet(app.get("incomingEmail", "enabled")), "must be true for Service Desk"),
        listOf(...MAILBOXES).each((name) => {
          const address = app.get(name, "address").asString();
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
    check: ({ app, registry }) => {
      const [own, ofRegistry] = [app.get("sentry"), registry.get("reporting", "sentry")];
      return [
        when(
          isOn(own.get("enabled")),
          check(
            isSet(own.get("dsn")).or(isSet(own.get("clientside_dsn"))),
            "is required, unless clientside_dsn is set",
          ),
        ),
        when(isOn(ofRegistry.get("enabled")), check(isSet(ofRegistry.get("dsn")), "is required when Sentry is on")),
      ];
    },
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
    check: ({ app }) => {
      const host = app.get("gitlab_docs", "host").asString();
      return when(
        isOn(app.get("gitlab_docs", "enabled")),
        check(host.matches("^https?://"), msg`"${host}" must start with http:// or https://`),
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
    check: ({ app }) =>
      when(
        isOn(app.get("duoAuth", "enabled")),
        listOf("hostname", "integrationKey", "secretKey").each((key) =>
          check(isSet(app.get("duoAuth", key)), "is required when Duo authentication is on"),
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
    check: ({ app }) =>
      app
        .get("omniauth", "providers")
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
      passes("a key alone", providers({ key: "provider" })),
    ],
  }),
  chartRule({
    id: "gl-webservice-timing",
    description: "A request ends before its worker times out, and a pod's blackout before its grace period ends.",
    source: "templates/_checkConfig_webservice.tpl",
    check: ({ global, app, gitlab }) => {
      const longest = app.get("maxRequestDurationSeconds").asInt();
      const timeout = wholeNumber(global.get("webservice", "workerTimeout"), 60);
      const blackoutSetting = gitlab.get("webservice", "shutdown", "blackoutSeconds");
      const blackout = wholeNumber(blackoutSetting, 10);
      const grace = wholeNumberOr(gitlab.get("webservice", "deployment", "terminationGracePeriodSeconds"), 30);
      return [
        when(
          isSet(longest),
          check(longest.lt(timeout), msg`${longest} must be below global.webservice.workerTimeout (${timeout})`),
        ),
        check(
          blackout.lte(grace),
          msg`${blackout} must not exceed deployment.terminationGracePeriodSeconds (${grace})`,
          blackoutSetting,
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
      passes("no timeout", instance({ "global.webservice.workerTimeout": 0 })),
      passes("equal periods", instance({ "gitlab.webservice.shutdown.blackoutSeconds": 30 })),
    ],
  }),
];
