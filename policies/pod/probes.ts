import { anyOf, check, forbid, has, listOf, msg, untyped, when } from "vapsmith";
import type { Check, Checks, Str } from "vapsmith";
import { image, type Changes, type PodRule } from "./pod-rule.ts";
import { shapes, type Container, type Probe } from "vapsmith/kinds";
import { isPortName } from "./syntax.ts";

const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"];
const exec = { command: ["true"] };

const eachProbe = (container: Container, checks: (probe: Probe, field: Str) => Checks): Check =>
  listOf(...PROBES).each((field) => {
    const probe = untyped(container).get(field).as(shapes.type("Probe"));
    return when(has(probe), checks(probe, field));
  });

const probeHandler: PodRule = {
  id: "pod-probe-handler",
  description: "A probe has exactly one handler; operators do not complete a partial one.",
  source: "validateHandler",
  checkContainer: (container) =>
    eachProbe(container, (probe) =>
      check(
        listOf("exec", "httpGet", "tcpSocket", "grpc")
          .filter((handler) => has(untyped(probe).get(handler)))
          .size()
          .eq(1),
        "needs exactly one of exec, httpGet, tcpSocket and grpc",
        probe,
      ),
    ),
  flags: {
    "timings alone": [{ "app.readinessProbe": { periodSeconds: 5 } }, "readinessProbe: needs exactly one"],
    "two handlers": [{ "app.startupProbe": { exec, grpc: { port: 80 } } }, "startupProbe"],
  },
  passes: { "a handler that a chart turned off": { "app.livenessProbe": { exec: null, tcpSocket: { port: 80 } } } },
};

const probeValues: PodRule = {
  id: "pod-probe-values",
  description: "A probe's port is a number or a name, and its settings suit its kind.",
  source: "validateProbe",
  checkContainer: (container, pod) =>
    eachProbe(container, (probe, field) => [
      listOf("httpGet", "tcpSocket", "grpc").each((kind) => {
        const handler = untyped(probe).get(kind);
        const port = handler.get("port");
        return when(
          has(handler),
          check(
            anyOf(port.asInt().between(1, 65535), isPortName(port.asString()), pod.isOpen(port.asString())),
            msg`"${port}" is no port; use a port's name, or a number from 1 to 65535 without quotes`,
          ),
        );
      }),
      forbid(
        probe.successThreshold.gt(1).and(field.neq("readinessProbe")),
        msg`is ${probe.successThreshold}, but only a readiness probe can have more than 1`,
      ),
      forbid(has(probe.terminationGracePeriodSeconds).and(field.eq("readinessProbe")), "is not for readiness probes"),
    ]),
  flags: {
    "a quoted number": [{ "app.livenessProbe.httpGet.port": "8080" }, 'httpGet.port: "8080" is no port'],
    "numbers out of range": [
      { "app.livenessProbe.tcpSocket.port": 0, "app.startupProbe.grpc.port": 65536 },
      "tcpSocket.port",
      "grpc.port",
    ],
    "two successes to live": [{ "app.livenessProbe": { exec, successThreshold: 2 } }, "successThreshold: is 2"],
    "a grace period for readiness": [
      { "app.readinessProbe": { exec, terminationGracePeriodSeconds: 5 } },
      "terminationGracePeriodSeconds",
    ],
  },
  passes: {
    "each setting in its place, and a port that is not declared": {
      "app.livenessProbe": { httpGet: { port: "admin" }, successThreshold: 1, terminationGracePeriodSeconds: 5 },
      "app.readinessProbe": { tcpSocket: { port: 1 }, successThreshold: 2, failureThreshold: 0 },
      "app.startupProbe": { grpc: { port: 65535 } },
    },
  },
  passesWith: (tag) => [{ "app.livenessProbe.httpGet.port": tag }],
};

const init = (fields: object): Changes => ({ "spec.initContainers": [{ name: "setup", image, ...fields }] });

const initProbe: PodRule = {
  id: "pod-init-probe",
  description: "An init container has probes or lifecycle hooks only if it is a sidecar.",
  source: "validateInitContainers",
  check: ({ spec, isOpen }) =>
    spec.initContainers.each((container) =>
      listOf(...PROBES, "lifecycle").each((field) =>
        check(
          has(untyped(container).get(field)).implies(
            container.restartPolicy.eq("Always").or(isOpen(container.restartPolicy)),
          ),
          "needs restartPolicy: Always in an init container",
        ),
      ),
    ),
  flags: {
    "a probe": [init({ readinessProbe: { exec } }), "initContainers[setup].readinessProbe: needs restartPolicy"],
    "a hook": [init({ lifecycle: { preStop: { exec } } }), "lifecycle"],
  },
  passes: { "a sidecar": init({ restartPolicy: "Always", readinessProbe: { exec } }), "no probe": init({}) },
  passesWith: (tag) => [init({ restartPolicy: tag, readinessProbe: { exec } })],
};

export const probeRules = [probeHandler, probeValues, initProbe];
