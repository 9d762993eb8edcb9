import {
  allOf,
  at,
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
  passes,
  rule,
  same,
  text,
  textOf,
  unless,
  untyped,
  when,
} from "vapsmith";
import type { Bool, Check, Checks, Dict, List, Quantity, Str } from "vapsmith";
import { DATA_CLAIM, VALIDATION, claimNames, holdersOf, member, storageOf, type Claim, type Holder } from "./stack.ts";
import { agent, claim, logstash, statefulAgent, withClaims, withNodeSets } from "./samples.ts";
import { Agent, Elasticsearch, Logstash } from "./shapes.generated.ts";

const claimsAsText = ({ name, volumeClaimTemplates }: Holder): Str => name.plus(textOf(volumeClaimTemplates));

/** Checks the holders whose claims are not written exactly as they were. */
const eachChanged = (now: List<Holder>, old: List<Holder>, checks: (holder: Holder) => Checks): Check =>
  now.each((holder) => unless(claimsAsText(holder).in(old.map(claimsAsText)), checks(holder)));

/** Checks the claims that were there before. Only node sets have names, and the other kinds have one holder. */
const eachKeptClaim = (now: List<Holder>, old: List<Holder>, checks: (own: Claim, before: Claim) => Checks): Check =>
  eachChanged(now, old, ({ name, volumeClaimTemplates: claims }) =>
    old
      .filter((holder) => holder.name.eq(name))
      .flatMap((holder) => holder.volumeClaimTemplates)
      .each((before) => claims.each((own) => when(own.metadata.name.eq(before.metadata.name), checks(own, before)))),
  );

const TEXT_FIELDS = ["storageClassName", "volumeAttributesClassName", "volumeMode", "volumeName"] as const;
const OTHER_FIELDS = ["accessModes", "dataSource", "dataSourceRef", "selector"] as const;
const RENAME = "rename the node set, and ECK moves the data to new volumes";
const RECREATE = "create the object anew";

const data = (spec: object): object => withClaims(claim(DATA_CLAIM, spec));
const size = (storage: string, limit?: string): object =>
  data({ resources: { requests: { storage }, limits: { storage: limit } } });
const small = { resources: { requests: { storage: "1Gi" } } };
const fast = claim(DATA_CLAIM, { storageClassName: "fast" });
const plain = withClaims(claim());

const queued = (...volumeClaimTemplates: readonly object[]): object => logstash({ volumeClaimTemplates });
const stateful = (...volumeClaimTemplates: readonly object[]): object => statefulAgent({ volumeClaimTemplates });

const textAt = ({ spec }: Claim, field: Str): Str => untyped(spec).get(field).asString();

const limitOf = ({ spec }: Claim): Quantity => spec.resources.limits.get("storage");

const claimImmutable = rule({
  id: "es-claim-immutable",
  description:
    "An update changes nothing in a claim's spec but the storage request, as a StatefulSet's claims are fixed.",
  source: `${VALIDATION}, validPVCModification`,
  on: member,
  essential: true,
  check: (now, context) =>
    eachKeptClaim(holdersOf(now), holdersOf(context.old), (own, before) => {
      const remedy = choose(context.is(Elasticsearch), RENAME, RECREATE);
      return [
        listOf(...TEXT_FIELDS).each((field) => {
          const [value, was] = [textAt(own, field), textAt(before, field)];
          return check(value.eq(was), msg`cannot change from "${was}" to "${value}"; ${remedy}`);
        }),
        check(
          allOf(
            ...OTHER_FIELDS.map((field) => same<object>(own.spec[field], before.spec[field])),
            limitOf(own).toNum().eq(limitOf(before).toNum()),
          ),
          msg`its ${OTHER_FIELDS.join(", ")} and limit cannot change; ${remedy}`,
          own.spec,
        ),
      ];
    }),
  fixtures: [
    flags("a new class", withClaims(fast), `spec.storageClassName: cannot change from "" to "fast"; ${RENAME}`, {
      old: plain,
    }),
    flags("Logstash", queued(fast), `to "fast"; ${RECREATE}`, { old: queued(claim()) }),
    flags("Agent", stateful(fast), "statefulSet.volumeClaimTemplates", { old: stateful(claim()) }),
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
    eachChanged(now.spec.nodeSets, old.spec.nodeSets, (nodeSet) => {
      const { name, volumeClaimTemplates: claims } = nodeSet;
      const outlined = (own: Holder): Str => text`${own.name} ${outlineOf(own.volumeClaimTemplates)}`;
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
    eachKeptClaim(now.spec.nodeSets, old.spec.nodeSets, (own, before) =>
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

type Stateful = Pick<Holder, "volumeClaimTemplates">;

/** While it expands another claim, ECK up to 3.5 writes Logstash's default claim into the object, as the last. */
const namesOf = (claims: List<Claim>): Str => claimNames(claims).join(",").replace(",logstash-data", "");

const larger = claim(DATA_CLAIM, { resources: { requests: { storage: "20Gi" } } });

const claimsFixed = rule({
  id: "es-claims-fixed",
  description:
    "An update keeps the list of a Logstash's or an Agent's claims and their storage, which only a Logstash may raise.",
  source: "pkg/controller/logstash/validation and pkg/apis/agent/v1alpha1, checkPVCchanges",
  on: [at(Logstash, ({ spec }): Stateful => spec), at(Agent, ({ spec }): Stateful => spec.statefulSet)],
  check: (now, context) => {
    const { old } = context;
    const [claims, before] = [now.volumeClaimTemplates, old.volumeClaimTemplates];
    return when(
      allOf(has(now), has(old)),
      check(namesOf(claims).eq(namesOf(before)), `claims cannot be added, removed or reordered; ${RECREATE}`, claims),
      claims.each((own) =>
        before.each((was) =>
          when(
            own.metadata.name.eq(was.metadata.name),
            forbid(
              anyOf(storageOf(own).lt(storageOf(was)), allOf(context.is(Agent), storageOf(own).gt(storageOf(was)))),
              msg`cannot change from ${storageOf(was)}; ${RECREATE}`,
            ),
          ),
        ),
      ),
    );
  },
  fixtures: [
    flags("a first claim", queued(claim()), "spec.volumeClaimTemplates: claims cannot be added", { old: logstash() }),
    flags("less for Logstash", queued(claim()), "storage: cannot change from 20Gi", { old: queued(larger) }),
    flags("more for an Agent", stateful(larger), "cannot change from 10Gi", { old: stateful(claim()) }),
    passes("more for Logstash", queued(larger), { old: queued(claim()) }),
    passes("claims of two sizes", statefulAgent({ replicas: 2, volumeClaimTemplates: [larger, claim("spare")] }), {
      old: stateful(larger, claim("spare")),
    }),
    passes("the default claim, from ECK", queued(claim(), claim("logstash-data")), { old: queued(claim()) }),
    passes("to a StatefulSet", stateful(claim()), { old: agent() }),
    passes("from a StatefulSet", agent(), { old: stateful(claim()) }),
  ],
});

export const claimUpdateRules = [claimImmutable, claimsFixed, claimSetChanged, claimShrinks];
