import { allOf, check, forbid, isSet, msg, text, unique } from "vapsmith";
import { image, type Changes, type PodRule } from "./pod-rule.ts";
import { PORT_NAME_FORM, isPortName } from "./syntax.ts";

const ports = (...list: readonly object[]): Changes => ({
  "app.ports": list.map((port) => ({ containerPort: 80, ...port })),
});

const portNumber: PodRule = {
  id: "pod-port-number",
  description: "A port has a number from 1 to 65535 and a protocol that Kubernetes knows.",
  source: "validateContainerPorts",
  checkContainer: (container, { checkText }) =>
    container.ports.each(({ containerPort, hostPort, protocol }) => [
      check(containerPort.between(1, 65535), msg`${containerPort} is not from 1 to 65535`),
      check(hostPort.between(0, 65535), msg`${hostPort} is not from 0 to 65535`),
      checkText(protocol, protocol.in(["", "TCP", "UDP", "SCTP"]), msg`"${protocol}" is none of TCP, UDP and SCTP`),
    ]),
  flags: {
    "too low": [ports({ containerPort: 0, hostPort: -1 }), "containerPort: 0 is not", "hostPort: -1 is not"],
    "too high": [ports({ containerPort: 65536, hostPort: 65536 }), "containerPort: 65536", "hostPort: 65536"],
    "lower case": [ports({ protocol: "tcp" }), 'protocol: "tcp"'],
  },
  passes: {
    "the ends": ports({ containerPort: 1 }, { containerPort: 65535, hostPort: 65535, protocol: "UDP" }),
    "one number twice": ports({ name: "a" }, { name: "b" }),
  },
  passesWith: (tag) => [ports({ protocol: tag })],
};

const portName: PodRule = {
  id: "pod-port-name",
  description: "A port's name is an IANA service name that no other port of the container has.",
  source: "validateContainerPorts",
  checkContainer: (container, { checkText }) => [
    container.ports.each(({ name }) =>
      checkText(name, name.isEmpty().or(isPortName(name)), msg`"${name}" is no port name; use ${PORT_NAME_FORM}`),
    ),
    unique(container.ports, (port) => port.name),
  ],
  flags: {
    "16 characters": [ports({ name: "http-metrics-app" }), '"http-metrics-app" is no port name'],
    "no letter": [ports({ name: "8080" }), '"8080" is no port name'],
    "a repeated name": [ports({ name: "http" }, { name: "http", containerPort: 81 }), "more than once"],
  },
  passes: {
    "15 characters, and none": ports({ name: "9-http-metrics1" }, { containerPort: 81 }),
    "one name in two containers": {
      ...ports({ name: "http" }),
      "spec.containers[1]": { name: "proxy", image, ports: [{ name: "http", containerPort: 81 }] },
    },
  },
  passesWith: (tag) => [ports({ name: tag })],
};

const hostPort: PodRule = {
  id: "pod-host-port",
  description: "A host port is taken once, and on the host's network it equals the container's port.",
  source: "checkHostPortConflicts",
  check: ({ spec }) => {
    const bound = spec.containers.flatMap((container) => container.ports).filter((port) => isSet(port.hostPort));
    return [
      unique(
        bound,
        (port) => text`${port.hostPort.asText()}/${port.protocol.orElse("TCP")} ${port.hostIP}`,
        (address) => msg`${address.trim()} is taken more than once`,
      ),
      bound.each((port) =>
        forbid(
          allOf(port.hostPort.neq(port.containerPort), spec.hostNetwork),
          msg`${port.hostPort} must equal containerPort under hostNetwork`,
        ),
      ),
    ];
  },
  flags: {
    "taken twice": [
      ports({ name: "a", hostPort: 80 }, { name: "b", containerPort: 81, hostPort: 80, protocol: "TCP" }),
      "ports[a].hostPort: 80/TCP is taken",
      "ports[b].hostPort",
    ],
    "another number on the host's network": [{ ...ports({ hostPort: 81 }), "spec.hostNetwork": true }, "81 must equal"],
  },
  passes: {
    "no host port": ports({}, {}),
    "other protocols and addresses": ports(
      { hostPort: 53 },
      { hostPort: 53, protocol: "UDP" },
      { hostPort: 53, hostIP: "127.0.0.1" },
    ),
    "the host's network": { ...ports({ hostPort: 80 }, { containerPort: 81 }), "spec.hostNetwork": true },
  },
};

export const portRules = [portNumber, portName, hostPort];
