import fc from "fast-check";

// Valid pod templates, damaged blindly: the damage knows nothing of the rules, and also hits what they do not check.

const some = (fields: Record<string, unknown[]>, ...required: string[]) =>
  fc.record(Object.fromEntries(Object.entries(fields).map(([key, values]) => [key, oneOf(values)])), {
    requiredKeys: required,
    noNullPrototype: true,
  });
const oneOf = (values: unknown[]) =>
  fc.oneof(...values.map((value) => (value instanceof fc.Arbitrary ? value : fc.constant(value))));
const few = (...items: unknown[]) => fc.subarray(items, { minLength: 1, maxLength: Math.min(3, items.length) });

const exec = { command: ["true"] };
const probes = [
  { exec, periodSeconds: 5, successThreshold: 1 },
  { httpGet: { path: "/", port: "http", scheme: "HTTP" }, failureThreshold: 3 },
  { tcpSocket: { port: 80 } },
  { grpc: { port: 9000 } },
];

const container = (name: string, more: Record<string, unknown[]>) =>
  some(
    {
      name: [name],
      image: ["registry.example.com/app:1"],
      imagePullPolicy: ["Always", "IfNotPresent"],
      env: [
        few(
          { name: "A", value: "a" },
          { name: "B", valueFrom: { fieldRef: { fieldPath: "metadata.labels['app']" } } },
          { name: "C", valueFrom: { secretKeyRef: { name: "a", key: "b" } } },
          { name: "D", value: "", valueFrom: { configMapKeyRef: { name: "a", key: "b" } } },
          { name: "E", valueFrom: { resourceFieldRef: { resource: "limits.cpu" } } },
        ),
      ],
      envFrom: [few({ configMapRef: { name: "a" } }, { prefix: "A_", secretRef: { name: "a" } })],
      volumeMounts: [
        few(
          { name: "data", mountPath: "/data", subPath: "a" },
          { name: "data", mountPath: "/data/", subPathExpr: "$(A)" },
          { name: "config", mountPath: "/etc/app", readOnly: true, mountPropagation: "None" },
        ),
      ],
      resources: [
        { requests: { cpu: "500m", memory: "1Gi" }, limits: { cpu: 1, memory: "1024Mi" } },
        { requests: { cpu: 0.5, "example.com/gpu": 1 }, limits: { "example.com/gpu": "1", "ephemeral-storage": "1G" } },
      ],
      securityContext: [{ privileged: true }, { privileged: false, allowPrivilegeEscalation: false, runAsUser: 1000 }],
      ...more,
    },
    "name",
    "image",
  );

const selector = { matchExpressions: [{ key: "app", operator: "In", values: ["a"] }] };
const podTerm = { topologyKey: "zone", labelSelector: selector };
const items = [{ key: "a", path: "a", mode: 0o400 }];

const spec = some(
  {
    containers: [
      fc.tuple(
        container("app", {
          ports: [
            few(
              { name: "http", containerPort: 80, protocol: "TCP" },
              { name: "dns", containerPort: 53, hostPort: 53, protocol: "UDP" },
              { containerPort: 53, hostPort: 53 },
            ),
          ],
          livenessProbe: probes,
          readinessProbe: [...probes, { exec, successThreshold: 2 }],
          startupProbe: [{ exec, terminationGracePeriodSeconds: 5 }],
          lifecycle: [{ preStop: { exec } }],
        }),
      ),
      fc.tuple(container("app", {}), container("proxy", { ports: [[{ name: "http", containerPort: 81 }]] })),
    ],
    initContainers: [
      fc.tuple(container("setup", {})),
      [{ name: "log", image: "a", restartPolicy: "Always", readinessProbe: { exec } }],
    ],
    volumes: [
      fc.tuple(
        oneOf(
          [{ emptyDir: {} }, { persistentVolumeClaim: { claimName: "a" } }, { hostPath: { path: "/a" } }, {}].map(
            (source) => ({ name: "data", ...source }),
          ),
        ),
        oneOf(
          [
            { configMap: { name: "a", defaultMode: 0o644, items } },
            { secret: { secretName: "a" } },
            { projected: { sources: [{ secret: { name: "a", items } }] } },
          ].map((source) => ({ name: "config", ...source })),
        ),
      ),
    ],
    nodeSelector: [{ "kubernetes.io/os": "linux" }],
    hostNetwork: [false, false, true],
    dnsPolicy: ["ClusterFirst", "Default"],
    dnsConfig: [{ nameservers: ["192.0.2.1"] }],
    tolerations: [
      few(
        { operator: "Exists" },
        { key: "a", operator: "Equal", value: "b", effect: "NoSchedule" },
        { key: "b", effect: "NoExecute", tolerationSeconds: 5 },
      ),
    ],
    affinity: [
      { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [selector] } } },
      { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference: selector }] } },
      { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [podTerm] } },
      {
        podAntiAffinity: {
          preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: podTerm }],
        },
      },
    ],
    topologySpreadConstraints: [[{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway" }]],
  },
  "containers",
  "volumes",
);

const metadata = some({ labels: [{ app: "a", "example.com/tier": "" }], annotations: [{ "Example.com/note": "a b" }] });

/** Words from all over a pod, so that one lands where it is wrong, or where it only looks wrong. */
const WORDS = [
  ...[
    "",
    " ",
    "a b",
    "A",
    "a_b",
    "a.b",
    "a/b",
    "a=b",
    "-a",
    "a--b",
    "1a",
    "a:b",
    "é",
    "a\n",
    "a".repeat(16),
    "a".repeat(63),
    "a".repeat(64),
  ],
  ...[
    "/a",
    "..",
    "a/../b",
    "..data",
    "/data",
    "80",
    "0",
    "-0",
    "-1",
    "1.5",
    ".5",
    "1e3",
    "+1",
    " 2 ",
    "1n",
    "8gi",
    "2K",
    "1001m",
    "2Gi",
  ],
  ...["app", "data", "http", "tcp", "UDP", "Always", "always", "None", "Exists", "NotIn", "NoExecute", "Bidirectional"],
  ...["status.podIP", "spec.host", "metadata.labels", "hugepages-2Mi", "kubernetes.io/a", "example.com/gpu", "cpu"],
];
const NUMBERS = [-1, 0, 1, 2, 53, 101, 511, 512, 644, 65535, 65536];

function placesIn(parent: any): [any, string][] {
  return Object.entries(parent).flatMap(([key, value]): [any, string][] => [
    [parent, key],
    ...(typeof value === "object" && value !== null ? placesIn(value) : []),
  ]);
}

function damage(template: object, [place, kind, choice]: number[], donor: object) {
  const places = placesIn(template).filter(([parent]) => parent !== template);
  const pick = <T>(list: T[], index = choice) => list[index % list.length];
  if (places.length === 0) return;
  const [parent, key] = pick(places, place);
  const value = parent[key];
  if (kind === 0) {
    if (Array.isArray(parent)) parent.splice(Number(key), 1);
    else if (choice % 2 === 0) parent[key] = null;
    else Reflect.deleteProperty(parent, key);
  } else if (kind === 1 && !Array.isArray(parent)) {
    Reflect.deleteProperty(parent, key);
    parent[pick(WORDS)] = value;
  } else if (typeof value === "string") parent[key] = pick(WORDS);
  else if (typeof value === "number") parent[key] = pick(NUMBERS);
  else if (typeof value === "boolean") parent[key] = !value;
  else if (Array.isArray(value)) parent[key] = kind === 2 ? [] : [...value, ...structuredClone(value.slice(0, 1))];
  else if (value !== null) {
    // Fields from an object of another template that has a field in common: two sources, two handlers.
    const alike = placesIn(donor).filter(([other, name]) => name in value && !Array.isArray(other));
    const twins = placesIn(donor).filter(([other, name]) => name === key && !Array.isArray(other));
    const extra = pick([...alike.map(([other]) => other), ...twins.map(([other, name]) => other[name])]);
    parent[key] = kind === 2 ? {} : { ...structuredClone(extra), ...value };
  }
}

/** `count` pod templates, each with up to two pieces of damage. The same seed gives the same ones. */
export function randomPodTemplates(seed: number, count: number): { template: any; isIntact: boolean }[] {
  const template = fc.record({ metadata, spec }, { noNullPrototype: true });
  const blow = fc.tuple(fc.nat(), fc.nat(5), fc.nat());
  const blows = fc.oneof(
    { weight: 1, arbitrary: fc.constant([]) },
    { weight: 16, arbitrary: fc.tuple(blow) },
    { weight: 3, arbitrary: fc.tuple(blow, blow) },
  );
  return fc
    .sample(fc.tuple(template, template, blows), { seed, numRuns: count, unbiased: true })
    .map(([valid, donor, own]) => {
      // Through JSON, as the parts above are shared.
      const copy = JSON.parse(JSON.stringify(valid));
      for (const one of own) damage(copy, one, donor);
      return { template: copy, isIntact: own.length === 0 };
    });
}
