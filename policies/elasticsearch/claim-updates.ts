import {
  allOf,
  anyOf,
  check,
  choose,
  edit,
  flags,
  forbid,
  isSet,
  msg,
  passes,
  rule,
  same,
  text,
  textOf,
  unless,
  when,
} from "vapsmith";
import type { Bool, Check, Checks, Dict, List, Quantity, Str } from "vapsmith";
import { DATA_CLAIM, VALIDATION, storageOf } from "./cluster.ts";
import { claim, withClaims, withNodeSets } from "./samples.ts";
import { Elasticsearch, type NodeSet, type VolumeClaimTemplate as Claim } from "./shapes.generated.ts";

const claimsAsText = ({ name, volumeClaimTemplates }: NodeSet): Str => name.plus(textOf(volumeClaimTemplates));

/** Checks the node sets whose claims are not written exactly as they were. */
const eachChanged = (now: Elasticsearch, old: Elasticsearch, checks: (nodeSet: NodeSet) => Checks): Check =>
  now.spec.nodeSets.each((nodeSet) =>
    unless(claimsAsText(nodeSet).in(old.spec.nodeSets.map(claimsAsText)), checks(nodeSet)),
  );

/** Checks the claims that were there before. */
const eachKeptClaim = (now: Elasticsearch, old: Elasticsearch, checks: (own: Claim, before: Claim) => Checks): Check =>
  eachChanged(now, old, ({ name, volumeClaimTemplates: claims }) =>
    old.spec.nodeSets
      .filter((nodeSet) => nodeSet.name.eq(name))
      .flatMap((nodeSet) => nodeSet.volumeClaimTemplates)
      .each((before) => claims.each((own) => when(own.metadata.name.eq(before.metadata.name), checks(own, before)))),
  );

const TEXT_FIELDS = ["storageClassName", "volumeAttributesClassName", "volumeMode", "volumeName"] as const;
const OTHER_FIELDS = ["accessModes", "dataSource", "dataSourceRef", "selector"] as const;
const RENAME = "rename the node set, and ECK moves the data to new volumes";

const data = (spec: object): object => withClaims(claim(DATA_CLAIM, spec));
const size = (storage: string, limit?: string): object =>
  data({ resources: { requests: { storage }, limits: { storage: limit } } });
const small = { resources: { requests: { storage: "1Gi" } } };
const fast = claim(DATA_CLAIM, { storageClassName: "fast" });
const plain = withClaims(claim());

const checkKept = (value: Str, before: Str): Check =>
  check(value.eq(before), msg`cannot change from "${before}" to "${value}"; ${RENAME}`);

const limitOf = ({ spec }: Claim): Quantity => spec.resources.limits.get("storage");

const claimImmutable = rule({
  id: "es-claim-immutable",
  description:
    "An update changes nothing in a claim's spec but the storage request, as a StatefulSet's claims are fixed.",
  source: `${VALIDATION}, validPVCModification`,
  on: Elasticsearch,
  essential: true,
  check: (now, { old }) =>
    eachKeptClaim(now, old, (own, before) => [
      TEXT_FIELDS.map((field) => checkKept(own.spec[field], before.spec[field])),
      check(
        allOf(
          ...OTHER_FIELDS.map((field) => same<object>(own.spec[field], before.spec[field])),
          limitOf(own).toNum().eq(limitOf(before).toNum()),
        ),
        `its ${OTHER_FIELDS.join(", ")} and limit cannot change; ${RENAME}`,
        own.spec,
      ),
    ]),
  fixtures: [
    flags("a new class", withClaims(fast), 'spec.storageClassName: cannot change from "" to "fast"', { old: plain }),
    flags("no class any more", plain, 'from "fast" to ""', { old: withClaims(fast) }),
    flags("other access modes", data({ accessModes: ["ReadWriteMany"] }), "spec: its accessModes", { old: plain }),
    ...[undefined, "20Gi", "40Gi"].map((limit) =>
      flags(`a limit that was ${limit ?? "absent"}`, size("10Gi", "30Gi"), "limit cannot change", {
        old: size("10Gi", limit),
      }),
    ),
    flags("a snapshot to start from", data({ dataSource: { kind: "VolumeSnapshot", name: "a" } }), "dataSource", {
      old: plain,
    }),
    flags("no selector any more", plain, "selector", { old: data({ selector: { matchLabels: { a: "b" } } }) }),
    passes("more storage, and a limit in other units", size("20Gi", "1024Gi"), { old: size("10Gi", "1Ti") }),
    passes("empty values", data({ volumeName: "", selector: null }), { old: plain }),
    passes("a renamed node set", withNodeSets({ name: "fast", volumeClaimTemplates: [fast] }), { old: plain }),
    passes("a new claim", withClaims(claim(), claim("spare", { storageClassName: "slow" })), { old: plain }),
    passes("another change", withNodeSets({ count: 3, volumeClaimTemplates: [claim()] }), { old: plain }),
    passes("mending a repeated name", withClaims(fast), {
      old: withNodeSets({ volumeClaimTemplates: [claim()] }, { name: "main", volumeClaimTemplates: [fast] }),
    }),
  ],
});

/** An empty map reads like an absent one. */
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
  check: (now, { old }) =>
    eachChanged(now, old, (nodeSet) => {
      const { name, volumeClaimTemplates: claims } = nodeSet;
      const outlined = (own: NodeSet): Str => text`${own.name} ${outlineOf(own.volumeClaimTemplates)}`;
      const hadDefault = old.spec.nodeSets.filter((own) => areDefault(own.volumeClaimTemplates)).map((own) => own.name);
      return check(
        anyOf(
          name.in(old.spec.nodeSets.map((own) => own.name)).not(),
          outlined(nodeSet).in(old.spec.nodeSets.map(outlined)),
          allOf(areDefault(claims), name.in(hadDefault)),
        ),
        `claims cannot be added, removed, reordered or relabelled; ${RENAME}`,
        claims,
      );
    }),
  fixtures: [
    flags("one more", withClaims(claim(), claim("spare")), "nodeSets[main].volumeClaimTemplates: claims cannot", {
      old: plain,
    }),
    ...["labels", "annotations"].map((field) =>
      flags(`no ${field} any more`, plain, "relabelled", {
        old: withClaims(edit(claim(), { [`metadata.${field}.a`]: "b" })),
      }),
    ),
    flags("a class in place of the default", withClaims(fast), "cannot be added", { old: withNodeSets({}) }),
    passes("the default, written out", plain, { old: withNodeSets({}) }),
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
  check: (now, { old }) =>
    eachKeptClaim(now, old, (own, before) =>
      forbid(
        storageOf(own).lt(storageOf(before)),
        msg`${storageOf(own)} is less than ${storageOf(before)}; unless that increase failed, ${RENAME}`,
      ),
    ),
  fixtures: [
    flags("less", size("10G"), "requests.storage: 10G is less than 10Gi", { old: plain }),
    passes("the same in other units", size("10240Mi"), { old: plain }),
    passes("a smaller new claim", withClaims(claim(), claim("spare", small)), { old: plain }),
    passes(
      "a smaller new node set",
      withNodeSets({ name: "small", volumeClaimTemplates: [claim(DATA_CLAIM, small)] }),
      { old: plain },
    ),
    passes("another change", withNodeSets({ count: 3, volumeClaimTemplates: [claim()] }), { old: plain }),
  ],
});

export const claimUpdateRules = [claimImmutable, claimSetChanged, claimShrinks];
