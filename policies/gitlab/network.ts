import { allOf, check, flags, forbid, isSet, listOf, msg, not, passes, unless, when } from "vapsmith";
import type { Bool, Rule } from "vapsmith";
import { chartRule, FIRST_UNREAD } from "./chart-rule.ts";
import type { Chart } from "./chart.ts";
import { instance } from "./samples.ts";

const EXPORTER_TLS = "gitlab.webservice.workhorse.monitoring.exporter.tls.enabled";
const SHELL = "gitlab.gitlab-shell";

/** Its default is known to be on only in the charts that were read whole. */
const hasNginx = (chart: Chart): Bool =>
  chart.isTrue("nginx-ingress.enabled").or(chart.before(FIRST_UNREAD).and(chart.isOn("nginx-ingress.enabled")));

const traefik = { "traefik.install": true, "global.ingress.class": "traefik" };
const noNginx = { "nginx-ingress.enabled": false };
const isolation = { "nginx-ingress.controller.extraArgs.force-namespace-isolation": "" };
const balancer = { type: "LoadBalancer" };
const webservice = (settings: object): object => instance({ "gitlab.webservice": settings });
const root = { ingress: { path: "/" } };
const exporterTls = { [EXPORTER_TLS]: true };
const shell = (settings: object, version?: string): object => instance({ "gitlab.gitlab-shell": settings }, version);
const metrics = { enabled: true };

export const networkRules: readonly Rule[] = [
  chartRule({
    id: "gl-ingress-one",
    description: "HAProxy or Traefik is installed in place of NGINX, and the ingress class names it.",
    source: "templates/_checkConfig_ingress.tpl",
    since: "7.2",
    check: (chart) =>
      listOf("haproxy", "traefik").each((name) => {
        const install = name.plus(".install");
        return when(
          chart.isTrue(install),
          chart.forbid(install, hasNginx(chart), "cannot be true beside NGINX; set nginx-ingress.enabled to false"),
          chart.forbid(
            "global.ingress.class",
            chart.at("global.ingress.class").asString().neq(name),
            msg`must be "${name}" when ${install} is true`,
          ),
        );
      }),
    fixtures: [
      flags("NGINX by default", instance(traefik), "values.traefik.install: cannot be true beside NGINX"),
      flags("NGINX turned on", instance({ ...traefik, "nginx-ingress.enabled": true }, "10.0.0"), "beside NGINX"),
      flags("no class", instance({ ...noNginx, "haproxy.install": true }), 'ingress.class: must be "haproxy"'),
      passes("Traefik alone", instance({ ...traefik, ...noNginx })),
      passes("a chart whose default is not known", instance(traefik, "9.11.0")),
    ],
  }),
  chartRule({
    id: "gl-nginx-options",
    description: "NGINX is not given `force-namespace-isolation` or `rbac.scope`, which it no longer supports.",
    source: "templates/_checkConfig_nginx.tpl",
    check: (chart) => [
      when(
        hasNginx(chart),
        chart.refuse(
          "nginx-ingress.controller.extraArgs.force-namespace-isolation",
          "is no longer an argument of NGINX; remove it",
        ),
      ),
      chart.forbid(
        "nginx-ingress.rbac.scope",
        chart.isOn("nginx-ingress.rbac.scope").and(chart.since("5.6")),
        "must be false; NGINX needs its ClusterRole",
      ),
    ],
    fixtures: [
      flags("the old argument", instance(isolation), "force-namespace-isolation: is no longer"),
      flags("NGINX turned on", instance({ ...isolation, "nginx-ingress.enabled": true }, "10.0.0"), "is no longer"),
      flags("a scope", instance({ "nginx-ingress.rbac.scope": true }, "5.6.0"), "rbac.scope: must be false"),
      passes("a scope before it was checked", instance({ "nginx-ingress.rbac.scope": true }, "5.5.0")),
      passes("NGINX off", instance({ ...isolation, ...noNginx })),
      passes("a chart whose default is not known", instance(isolation, "9.11.0")),
    ],
  }),
  chartRule({
    id: "gl-webservice-load-balancer",
    description: "A Webservice load balancer is set for each deployment, and is limited to source ranges.",
    severity: "warn",
    source: "templates/_checkConfig_webservice.tpl",
    check: (chart) => {
      const settings = chart.at("gitlab.webservice");
      const deployments = settings.get("deployments").asDict();
      return unless(
        settings.get("enabled").eq(false),
        forbid(
          settings.get("service", "type").eq("LoadBalancer").and(deployments.size().gt(1)),
          "is LoadBalancer for several deployments; set it in each deployment that needs one",
        ),
        deployments.each((deployment) =>
          when(
            deployment.get("service", "type").eq("LoadBalancer"),
            check(isSet(deployment.get("service", "loadBalancerSourceRanges")), "is expected for a LoadBalancer"),
          ),
        ),
      );
    },
    fixtures: [
      flags("one for all", webservice({ service: balancer, deployments: { web: root, api: {} } }), "service.type: is"),
      flags(
        "no ranges",
        webservice({ enabled: true, deployments: { web: { ...root, service: balancer } } }),
        "deployments.web.service.loadBalancerSourceRanges: is expected",
      ),
      passes("no deployments", webservice({ service: balancer })),
      passes("two deployments", webservice({ deployments: { web: root, api: { service: { type: "ClusterIP" } } } })),
      passes(
        "ranges",
        webservice({
          service: balancer,
          deployments: { web: { ...root, service: { ...balancer, loadBalancerSourceRanges: ["10.0.0.0/8"] } } },
        }),
      ),
      passes("no Webservice", webservice({ enabled: false, deployments: { web: { service: balancer } } })),
    ],
  }),
  chartRule({
    id: "gl-workhorse-exporter-tls",
    description: "Workhorse's exporter uses TLS only if Workhorse does.",
    source: "templates/_checkConfig_workhorse.tpl",
    since: "7.0",
    check: (chart) =>
      chart.forbid(
        EXPORTER_TLS,
        chart.isOn(EXPORTER_TLS).and(chart.isOff("global.workhorse.tls.enabled")),
        "needs global.workhorse.tls.enabled",
      ),
    fixtures: [
      flags("the exporter alone", instance(exporterTls), "exporter.tls.enabled: needs global.workhorse.tls.enabled"),
      passes("both", instance({ ...exporterTls, "global.workhorse.tls.enabled": true })),
      passes("neither", instance()),
    ],
  }),
  chartRule({
    id: "gl-shell-options",
    description:
      "GitLab Shell does not reject the PROXY protocol that it asks for, and has metrics only with gitlab-sshd.",
    source: "templates/_checkConfig_gitlab_shell.tpl",
    since: "6.0",
    check: (chart) => [
      chart.forbid(
        `${SHELL}.config.proxyPolicy`,
        chart.isOn(`${SHELL}.config.proxyProtocol`).and(chart.at(`${SHELL}.config.proxyPolicy`).eq("reject")),
        'cannot be "reject" with proxyProtocol, as no connection would be accepted',
      ),
      chart.forbid(
        `${SHELL}.metrics.enabled`,
        allOf(
          chart.isOn(`${SHELL}.metrics.enabled`),
          chart.since("6.10"),
          not(chart.at(`${SHELL}.sshDaemon`).eq("gitlab-sshd")),
          chart.has(`${SHELL}.sshDaemon`).or(chart.before("10.0")),
        ),
        'needs sshDaemon "gitlab-sshd"; OpenSSH has no metrics',
      ),
    ],
    fixtures: [
      flags(
        "a rejected protocol",
        shell({ config: { proxyProtocol: true, proxyPolicy: "reject" } }),
        "proxyPolicy: can",
      ),
      flags("metrics by default of OpenSSH", shell({ metrics }, "6.10.0"), "metrics.enabled: needs sshDaemon"),
      flags("metrics of OpenSSH", shell({ metrics, sshDaemon: "openssh" }, "10.0.0"), "metrics.enabled: needs"),
      passes("metrics of gitlab-sshd", shell({ metrics, sshDaemon: "gitlab-sshd" })),
      passes("metrics before they were checked", shell({ metrics }, "6.9.0")),
      passes("a chart whose default is not known", shell({ metrics }, "10.0.0")),
      passes("the protocol", shell({ config: { proxyProtocol: true, proxyPolicy: "use" } })),
      passes("no protocol", shell({ config: { proxyPolicy: "reject" } })),
    ],
  }),
];
