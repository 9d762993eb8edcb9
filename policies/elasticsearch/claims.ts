import {
  allOf,
  anyOf,
  check,
  choose,
  edit,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  same,
  textOf,
  unless,
  unlessSurelyValid,
  untyped,
  when,
} from "vapsmith";
import type { Bool, Check, Checks, Dict, List, Quantity, Str } from "vapsmith";
import { DATA_CLAIM, VALIDATION, claimNames, podSpecOf } from "./cluster.ts";
import { claim, withClaims, withNodeSets } from "./samples.ts";
import { Elasticsearch, type VolumeClaimTemplate as Claim } from "./shapes.generated.ts";

const storageOf = ({ spec }: Claim): Quantity => spec.resources.requests.get("storage");

const mounting = (list: string, name: string): object =>
  withNodeSets({
    volumeClaimTemplates: [claim("store")],
    podTemplate: { spec: { [list]: [{ name, volumeMounts: [{ name: "store", mountPath: "/data" }] }] } },
  });

const claimMounted = rule({
  id: "es-claim-mounted",
  description: "Without a claim named `elasticsearch-data`, each claim is mounted, or the data would not be kept.",
  source: `${VALIDATION}, validPVCNaming`,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each((nodeSet) => {
      const names = claimNames(nodeSet.volumeClaimTemplates);
      const mounts = podSpecOf(nodeSet).containers.flatMap((container) => container.volumeMounts);
      return unless(
        names.contains(DATA_CLAIM),
        names.each((name) =>
          check(
            name.in(mounts.map((mount) => mount.name)),
            msg`no container mounts "${name}"; mount it, or name it ${DATA_CLAIM}`,
          ),
        ),
      );
    }),
  fixtures: [
    flags("no mount", withClaims(claim("store")), 'metadata.name: no container mounts "store"'),
    flags("a mount in an init container", mounting("initContainers", "setup"), '"store"'),
    passes("a mount", mounting("containers", "elasticsearch")),
    passes("beside the data claim", withClaims(claim(), claim("spare"))),
  ],
});

const claimStorageSet = rule({
  id: "es-claim-storage-set",
  severity: "warn",
  description: "A claim requests storage, unless an autoscaler fills that in.",
  source: "k8s.io/kubernetes/pkg/apis/core/validation, ValidatePersistentVolumeClaimSpec",
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each(({ volumeClaimTemplates }) =>
      volumeClaimTemplates.each((own) => check(has(storageOf(own)), "is missing; give a size such as 10Gi")),
    ),
  fixtures: [
    flags("no size", withClaims(claim(DATA_CLAIM, { resources: {} })), "requests.storage: is missing"),
    passes("a size", withClaims(claim())),
  ],
});

/** The claims of each node set that was there before. Of a repeated name it is not known which one that was. */
function eachKeptNodeSet(
  now: Elasticsearch,
  old: Elasticsearch,
  checks: (claims: List<Claim>, before: List<Claim>) => Checks,
): Check {
  const oldNames = old.spec.nodeSets.map((nodeSet) => nodeSet.name);
  return now.spec.nodeSets.each(({ name, volumeClaimTemplates: claims }) =>
    old.spec.nodeSets.each(({ name: oldName, volumeClaimTemplates: before }) =>
      when(
        name.eq(oldName),
        unlessSurelyValid(same(claims, before), unless(oldNames.repeats(name), checks(claims, before))),
      ),
    ),
  );
}

const eachKeptClaim = (now: Elasticsearch, old: Elasticsearch, checks: (own: Claim, before: Claim) => Checks): Check =>
  eachKeptNodeSet(now, old, (claims, oldClaims) =>
    claims.each((own) =>
      oldClaims.each((before) => when(own.metadata.name.eq(before.metadata.name), checks(own, before))),
    ),
  );

const FIXED_FIELDS = [
  "accessModes",
  "dataSource",
  "dataSourceRef",
  "selector",
  "storageClassName",
  "volumeAttributesClassName",
  "volumeMode",
  "volumeName",
];
const RENAME = "rename the node set, and ECK moves the data to new volumes";

const data = (spec: object): object => withClaims(claim(DATA_CLAIM, spec));
const size = (storage: string, limit?: string): object =>
  data({ resources: { requests: { storage }, limits: { storage: limit } } });
const fast = claim(DATA_CLAIM, { storageClassName: "fast" });
const old = withClaims(claim());

const claimImmutable = rule({
  id: "es-claim-immutable",
  description:
    "An update changes nothing in a claim's spec but the storage request, as a StatefulSet's claims are fixed.",
  source: `${VALIDATION}, validPVCModification`,
  on: Elasticsearch,
  check: (now, context) =>
    eachKeptClaim(now, context.old, ({ spec }, { spec: before }) => {
      const [limit, oldLimit] = [spec.resources.limits.get("storage"), before.resources.limits.get("storage")];
      return [
        listOf(...FIXED_FIELDS).each((field) => {
          const [value, oldValue] = [untyped(spec).get(field), untyped(before).get(field)];
          return check(
            same(value, oldValue).or(not(isSet(value), isSet(oldValue))),
            msg`cannot change from "${oldValue}" to "${value}"; ${RENAME}`,
          );
        }),
        forbid(
          anyOf(has(limit).eq(has(oldLimit)).not(), limit.gt(oldLimit), limit.lt(oldLimit)),
          `cannot change; ${RENAME}`,
        ),
      ];
    }),
  fixtures: [
    flags("a new class", withClaims(fast), 'spec.storageClassName: cannot change from "" to "fast"', { old }),
    flags("no class any more", old, 'from "fast" to ""', { old: withClaims(fast) }),
    flags("other access modes", data({ accessModes: ["ReadWriteMany"] }), "accessModes: cannot change", { old }),
    ...[undefined, "20Gi", "40Gi"].map((limit) =>
      flags(`a limit that was ${limit ?? "absent"}`, size("10Gi", "30Gi"), "limits.storage", {
        old: size("10Gi", limit),
      }),
    ),
    passes("more storage, and a limit in other units", size("20Gi", "1024Gi"), { old: size("10Gi", "1Ti") }),
    passes("empty values", data({ volumeName: "", selector: {} }), { old }),
    passes("a renamed node set", withNodeSets({ name: "fast", volumeClaimTemplates: [fast] }), { old }),
    passes("a new claim", withClaims(claim(), claim("spare")), { old }),
    passes("another change", withNodeSets({ count: 3, volumeClaimTemplates: [claim()] }), { old }),
    passes("mending a repeated name", withClaims(fast), {
      old: withNodeSets({ volumeClaimTemplates: [claim()] }, { name: "main", volumeClaimTemplates: [fast] }),
    }),
  ],
});

const contentOf = (map: Dict<Str>): Str => choose(isSet(map), textOf(map), "");

const outlineOf = (claims: List<Claim>): Str =>
  claims
    .map(({ metadata }) => metadata.name.plus(contentOf(metadata.labels), "/", contentOf(metadata.annotations)))
    .join(",");

/** None at all, or the one that ECK supplies then. */
const areDefault = (claims: List<Claim>): Bool =>
  allOf(
    outlineOf(claims).in(["", `${DATA_CLAIM}/`]),
    claims.every(({ spec }) => spec.accessModes.join(",").plus(spec.storageClassName).eq("ReadWriteOnce")),
  );

const claimSetChanged = rule({
  id: "es-claim-set-changed",
  severity: "warn",
  description:
    "An update leaves the list of a node set's claims and their metadata alone, unless there is an autoscaler.",
  source: `${VALIDATION}, validPVCModification`,
  on: Elasticsearch,
  check: (now, context) =>
    eachKeptNodeSet(now, context.old, (claims, before) =>
      check(
        outlineOf(claims)
          .eq(outlineOf(before))
          .or(allOf(areDefault(claims), areDefault(before))),
        `claims cannot be added, removed, reordered or relabelled; ${RENAME}`,
        claims,
      ),
    ),
  fixtures: [
    flags("one more", withClaims(claim(), claim("spare")), "nodeSets[main].volumeClaimTemplates: claims cannot", {
      old,
    }),
    ...["labels", "annotations"].map((field) =>
      flags(`no ${field} any more`, old, "relabelled", {
        old: withClaims(edit(claim(), { [`metadata.${field}.a`]: "b" })),
      }),
    ),
    flags("a class in place of the default", withClaims(fast), "cannot be added", { old: withNodeSets({}) }),
    passes("the default, written out", old, { old: withNodeSets({}) }),
    passes("empty metadata", withClaims(edit(fast, { "metadata.labels": {} })), { old: withClaims(fast) }),
    passes("another change", withNodeSets({ count: 3 }), { old: withNodeSets({}) }),
    passes("a new node set", withNodeSets({}, { volumeClaimTemplates: [fast] }), { old: withNodeSets({}) }),
    passes("mending a repeated name", withClaims(fast), {
      old: withNodeSets({}, { name: "main", volumeClaimTemplates: [fast] }),
    }),
  ],
});

const claimShrinks = rule({
  id: "es-claim-shrinks",
  severity: "warn",
  description: "An update does not lower a storage request, except to undo an increase that failed.",
  source: "pkg/controller/common/volume/validations, ValidateClaimsStorageUpdate",
  on: Elasticsearch,
  check: (now, context) =>
    eachKeptClaim(now, context.old, (own, before) =>
      forbid(
        storageOf(own).lt(storageOf(before)),
        msg`${storageOf(own)} is less than ${storageOf(before)}, and volumes cannot shrink; ${RENAME}`,
      ),
    ),
  fixtures: [
    flags("less", size("10G"), "requests.storage: 10G is less than 10Gi", { old }),
    passes("the same in other units", size("10240Mi"), { old }),
    passes("more, and a new claim", withClaims(claim(), claim("spare")), { old: size("1Gi") }),
  ],
});

export const claimRules = [claimMounted, claimStorageSet, claimImmutable, claimSetChanged, claimShrinks];
