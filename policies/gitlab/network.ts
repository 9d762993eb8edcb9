import { allOf, check, flags, forbid, has, isSet, listOf, msg, not, passes, unless, when } from "vapsmith";
import type { Rule } from "vapsmith";
import { chartRule, FIRST_UNREAD } from "./chart-rule.ts";
import { instance } from "./samples.ts";

const EXPORTER_TLS = "gitlab.webservice.workhorse.monitoring.exporter.tls.enabled";
const SHELL = "gitlab.gitlab-shell";

const NGINX = "nginx-ingress.enabled";
const ISOLATION = "nginx-ingress.controller.extraArgs.force-namespace-isolation";

const traefik = { "traefik.install": true, "global.ingress.class": "traefik" };
const nginx = { [NGINX]: true };
const noNginx = { [NGINX]: false };
const isolation = { [ISOLATION]: "" };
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
          chart.forbid(install, chart.isTrue(NGINX), "cannot be true beside NGINX; set nginx-ingress.enabled to false"),
          chart.forbid(
            "global.ingress.class",
            chart.at("global.ingress.class").asString().neq(name),
            msg`must be "${name}" when ${install} is true`,
          ),
        );
      }),
    fixtures: [
      flags(
        "NGINX turned on",
        instance({ ...traefik, ...nginx }),
        "values.traefik.install: cannot be true beside NGINX",
      ),
      flags("no class", instance({ ...noNginx, "haproxy.install": true }), 'ingress.class: must be "haproxy"'),
      passes("Traefik alone", instance({ ...traefik, ...noNginx })),
      passes("NGINX left to its default", instance(traefik)),
    ],
  }),
  chartRule({
    id: "gl-nginx-options",
    description: "NGINX is not given `force-namespace-isolation` or `rbac.scope`, which it no longer supports.",
    source: "templates/_checkConfig_nginx.tpl",
    check: (chart) => [
      when(chart.isTrue(NGINX), chart.refuse(ISOLATION, "is no longer an argument of NGINX; remove it")),
      chart.forbid(
        "nginx-ingress.rbac.scope",
        chart.isOn("nginx-ingress.rbac.scope").and(chart.since("5.6")),
        "must be false; NGINX needs its ClusterRole",
      ),
    ],
    fixtures: [
      flags("the old argument", instance({ ...isolation, ...nginx }), "force-namespace-isolation: is no longer"),
      flags("a scope", instance({ "nginx-ingress.rbac.scope": true }, "5.6.0"), "rbac.scope: must be false"),
      passes("a scope before it was checked", instance({ "nginx-ingress.rbac.scope": true }, "5.5.0")),
      passes("NGINX off", instance({ ...isolation, ...noNginx })),
      passes("NGINX left to its default", instance(isolation)),
    ],
  }),
  chartRule({
    id: "gl-nginx-default",
    description:
      "Values that fail beside NGINX turn it off: it is on by default in GitLab's chart, though not in every fork.",
    severity: "warn",
    source: "templates/_checkConfig_ingress.tpl and _checkConfig_nginx.tpl",
    before: FIRST_UNREAD,
    check: (chart) => {
      const hasRival = listOf("haproxy", "traefik").some((name) => chart.at(name).get("install").eq(true));
      return when(
        hasRival.and(chart.since("7.2")).or(has(chart.at(ISOLATION))),
        check(
          has(chart.at(NGINX)),
          "is true by default, which rules out HAProxy, Traefik and force-namespace-isolation",
        ),
      );
    },
    fixtures: [
      flags("the old argument", instance(isolation), "nginx-ingress.enabled: is true by default"),
      flags("Traefik", instance(traefik, "7.2.0"), "is true by default"),
      passes("Traefik before it was checked", instance(traefik, "7.1.0")),
      passes("NGINX off", instance({ ...traefik, ...noNginx })),
      passes("NGINX alone", instance()),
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
