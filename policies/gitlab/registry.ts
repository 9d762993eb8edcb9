import { flags, msg, not, passes, unless, when, type Rule } from "vapsmith";
import { chartRule, FIRST_UNREAD } from "./chart-rule.ts";
import { instance } from "./samples.ts";

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

const registry = (settings: object, version?: string): object => instance({ registry: settings }, version);
const database = { enabled: true };
const cache = (settings: object = {}): object => ({ cache: { enabled: true, ...settings } });
const sentinels = [{ host: "sentinel", port: 26379 }];
const https = { "global.hosts.registry.protocol": "https" };
const debugTls = { "registry.debug.tls.enabled": true };

export const registryRules: readonly Rule[] = [
  chartRule({
    id: "gl-registry-options",
    description: "The registry's notifications are set globally, and its database has a known SSL mode.",
    source: "templates/_checkConfig_registry.tpl",
    check: (chart) => {
      const mode = chart.at("registry.database.sslmode").asString();
      return [
        chart.refuse("registry.notifications", "has moved to global.registry.notifications"),
        when(
          chart.since("8.0").or(chart.isOn("registry.database.enabled")),
          chart.forbid(
            "registry.database.sslmode",
            not(mode.in(["", ...SSL_MODES])),
            msg`"${mode}" is none of ${SSL_MODES.join(", ")}`,
          ),
        ),
      ];
    },
    fixtures: [
      flags("notifications", registry({ notifications: { endpoints: [] } }), "registry.notifications: has moved"),
      flags("an unknown mode", registry({ database: { sslmode: "on" } }, "8.0.0"), 'sslmode: "on" is none of'),
      flags("a database in chart 7", registry({ database: { ...database, sslmode: "on" } }, "7.11.0"), "sslmode"),
      passes("no database in chart 7", registry({ database: { sslmode: "on" } }, "7.11.0")),
      passes("a known mode", registry({ database: { ...database, sslmode: "verify-full" } })),
      passes("no mode", registry({ database })),
    ],
  }),
  chartRule({
    id: "gl-registry-redis",
    description: "The registry's Redis cache has the metadata database, and with sentinels a host.",
    source: "templates/_checkConfig_registry.tpl",
    since: "6.3",
    before: FIRST_UNREAD,
    check: (chart) =>
      when(
        chart.isOn("registry.redis.cache.enabled"),
        chart.require("registry.database.enabled", "must be true for the Redis cache"),
        when(
          chart.isSet("registry.redis.cache.sentinels").and(chart.since("6.4")),
          chart.require("registry.redis.cache.host", "is required with sentinels; give the name of the master"),
        ),
      ),
    fixtures: [
      flags("no database", registry({ redis: cache() }), "registry.database.enabled: must be true"),
      flags("sentinels alone", registry({ database, redis: cache({ sentinels }) }, "6.4.0"), "cache.host: is required"),
      passes("sentinels before they were checked", registry({ database, redis: cache({ sentinels }) }, "6.3.0")),
      passes("sentinels and a host", registry({ database, redis: cache({ sentinels, host: "main" }) })),
      passes("the global Redis", registry({ database, redis: cache() })),
      passes("no cache", instance()),
    ],
  }),
  chartRule({
    id: "gl-registry-tls",
    description: "A registry with TLS is addressed by HTTPS, and TLS on its debug port has a certificate.",
    source: "templates/_checkConfig_registry.tpl",
    since: "6.4",
    check: (chart) => [
      when(
        chart.isOn("registry.tls.enabled"),
        chart.forbid(
          "global.hosts.registry.protocol",
          not(chart.at("global.hosts.registry.protocol").eq("https")),
          'must be "https" with registry.tls.enabled',
        ),
      ),
      when(
        chart.isOn("registry.debug.tls.enabled"),
        unless(
          chart.isSet("registry.tls.enabled").and(chart.isSet("registry.tls.secretName")),
          chart.require(
            "registry.debug.tls.secretName",
            "is required, unless registry.tls is enabled and has a secretName",
          ),
        ),
      ),
    ],
    fixtures: [
      flags("HTTP", instance({ "registry.tls.enabled": true }), 'hosts.registry.protocol: must be "https"'),
      flags("a main Secret that is off", instance({ ...debugTls, "registry.tls.secretName": "tls" }), "secretName: is"),
      flags("no Secret", instance({ ...debugTls, ...https, "registry.tls.enabled": true }), "debug.tls.secretName"),
      passes("a Secret of its own", instance({ ...debugTls, "registry.debug.tls.secretName": "tls" })),
      passes(
        "the main Secret",
        instance({ ...debugTls, ...https, "registry.tls": { enabled: true, secretName: "tls" } }),
      ),
    ],
  }),
];
