// The settings whose state the rules ask for (on, off, set, absent), by their paths under `spec.chart.values`.
// A policy looks them all up in one loop.

const each = <const Name extends string, Path extends string>(
  names: readonly Name[],
  pathOf: (name: Name) => Path,
): Path[] => names.map(pathOf);

/** Switches that the chart's defaults turn on. */
export const ON_BY_DEFAULT = [
  "gitlab.sidekiq.metrics.enabled",
  "gitlab.toolbox.enabled",
  "global.gitaly.enabled",
  "global.minio.enabled",
  "global.pages.objectStore.enabled",
  "global.praefect.replaceInternalGitaly",
  "global.psql.password.useSecret",
  "nginx-ingress.enabled",
  "postgresql.install",
  "redis.install",
  "registry.enabled",
] as const;

const OFF_BY_DEFAULT = [
  "gitlab.gitaly.gpgSigning.enabled",
  "gitlab.gitlab-shell.config.proxyProtocol",
  "gitlab.gitlab-shell.metrics.enabled",
  "gitlab.sidekiq.queueSelector",
  "gitlab.toolbox.persistence.enabled",
  "gitlab.webservice.workhorse.monitoring.exporter.tls.enabled",
  ...each(
    ["ciSecureFiles", "duoAuth", "gitlab_docs", "incomingEmail", "object_store", "sentry", "serviceDeskEmail"],
    (name) => `global.appConfig.${name}.enabled` as const,
  ),
  "global.geo.enabled",
  "global.geo.registry.replication.enabled",
  "global.gitaly.tls.enabled",
  "global.grafana.enabled",
  "global.pages.enabled",
  "global.praefect.enabled",
  "global.smtp.starttls_auto",
  "global.smtp.tls",
  "global.spamcheck.enabled",
  "global.workhorse.tls.enabled",
  "haproxy.install",
  "nginx-ingress.rbac.scope",
  "registry.database.enabled",
  "registry.debug.tls.enabled",
  "registry.redis.cache.enabled",
  "registry.reporting.sentry.enabled",
  "registry.tls.enabled",
  "traefik.install",
] as const;

export const SEPARATE_REDIS = each(
  ["cache", "sharedState", "queues", "actioncable"],
  (name) => `global.redis.${name}` as const,
);

const OTHERS = [
  "gitlab.gitaly.gpgSigning.key",
  "gitlab.gitaly.gpgSigning.secret",
  "gitlab.gitlab-shell.sshDaemon",
  "gitlab.toolbox.backups.objectStorage.config",
  "gitlab.toolbox.backups.objectStorage.config.secret",
  "global.appConfig.ciSecureFiles.connection",
  ...each(["hostname", "integrationKey", "secretKey"], (key) => `global.appConfig.duoAuth.${key}` as const),
  ...each(["clientId", "tenantId"], (key) => `global.appConfig.incomingEmail.${key}` as const),
  "global.appConfig.sentry.clientside_dsn",
  "global.appConfig.sentry.dsn",
  "global.geo.psql.host",
  "global.geo.psql.password.secret",
  "global.geo.registry.replication.primaryApiUrl",
  "global.gitaly.external",
  "global.gitaly.host",
  "global.gitaly.internal.names",
  "global.pages.objectStore.connection",
  "global.praefect.virtualStorages",
  "global.psql.host",
  "global.psql.load_balancing",
  "global.psql.main.host",
  "global.psql.main.password.secret",
  "global.psql.password.file",
  "global.psql.password.secret",
  ...SEPARATE_REDIS,
  "global.redis.host",
  "global.redis.redisYmlOverride",
  "nginx-ingress.controller.extraArgs.force-namespace-isolation",
  "registry.debug.tls.secretName",
  "registry.redis.cache.host",
  "registry.redis.cache.sentinels",
  "registry.reporting.sentry.dsn",
  "registry.storage.secret",
  "registry.tls.secretName",
] as const;

const RAILS_CHARTS = ["webservice", "sidekiq", "toolbox"] as const;
const SCALED_CHARTS = ["gitlab-pages", "gitlab-shell", "kas", "sidekiq", "webservice"] as const;

export const LOCAL_PASSWORDS = each(
  [...RAILS_CHARTS, "geo-logcursor", "gitlab-exporter", "migrations"],
  (name) => `gitlab.${name}.psql.password` as const,
);
export const LOCAL_MINIO = [
  "minio.enabled",
  "registry.minio.enabled",
  ...each(RAILS_CHARTS, (name) => `gitlab.${name}.minio.enabled` as const),
] as const;
export const INIT_IMAGES = [
  "minio.init.image",
  "registry.init.image",
  ...each(
    [...RAILS_CHARTS, "geo-logcursor", "gitaly", "gitlab-exporter", "gitlab-shell", "mailroom", "migrations"],
    (name) => `gitlab.${name}.init.image` as const,
  ),
] as const;
export const OLD_HPA_TARGETS = each(SCALED_CHARTS, (name) => `gitlab.${name}.hpa.targetAverageValue` as const);
export const OLD_HPA_BEHAVIOURS = [
  "registry.hpa.behaviour",
  ...each([...SCALED_CHARTS, "mailroom"], (name) => `gitlab.${name}.hpa.behaviour` as const),
] as const;

const REMOVED = [
  "certmanager-issuer.image",
  "certmanager.createCustomResource",
  "gitlab.gitaly.enabled",
  "gitlab.gitaly.serviceName",
  "gitlab.kas.privateApi.tls",
  ...each(["cluster", "cron_jobs", "negateQueues", "updateStrategy"], (key) => `gitlab.sidekiq.${key}` as const),
  "gitlab.task-runner",
  "gitlab.webservice.ldap",
  "gitlab.webservice.omniauth",
  "global.appConfig.extra.piwikSiteId",
  "global.appConfig.extra.piwikUrl",
  "global.busybox",
  "global.imagePullPolicy",
  "global.psql.pool",
  "redis-ha.enabled",
  "redis.enabled",
  ...each(
    ["httpSecret", "maxReplicas", "minReplicas", "notifications", "updateStrategy"],
    (key) => `registry.${key}` as const,
  ),
  "shared-secrets.image",
  ...LOCAL_MINIO,
  ...INIT_IMAGES,
  ...OLD_HPA_TARGETS,
  ...OLD_HPA_BEHAVIOURS,
] as const;

export const SETTINGS = [...ON_BY_DEFAULT, ...OFF_BY_DEFAULT, ...OTHERS, ...LOCAL_PASSWORDS, ...REMOVED];

export type Switch = (typeof ON_BY_DEFAULT | typeof OFF_BY_DEFAULT)[number];
export type Setting = (typeof SETTINGS)[number];
