import { allOf, check, flags, forbid, has, isSet, listOf, msg, passes, rule, untyped, when } from "vapsmith";
import { agent, beat, cluster, kibana, logstash } from "./samples.ts";
import { Logstash, shapes } from "./shapes.generated.ts";
import { member } from "./stack.ts";

// Where configuration, pipelines and secure settings come from.

const secret = { secretName: "a" };

const oneSource = rule({
  id: "es-one-source",
  description: "Configuration and pipelines each come from one place: the object, a Secret or a ConfigMap.",
  source: "pkg/controller/logstash/validation, checkSingleConfigSource and checkSinglePipelineSource",
  on: member,
  check: ({ spec }) => [
    forbid(allOf(has(spec.configRef), has(spec.config)), "cannot stand beside config; keep one"),
    forbid(allOf(has(spec.pipelinesRef), has(spec.pipelines)), "cannot stand beside pipelines; keep one"),
    forbid(
      allOf(isSet(spec.pipelinesRef.configMapName), isSet(spec.pipelinesRef.secretName)),
      "cannot stand beside secretName; keep one",
    ),
  ],
  fixtures: [
    ...Object.entries({ beat, agent, logstash }).map(([kind, sample]) =>
      flags(kind, sample({ config: {}, configRef: secret }), "spec.configRef: cannot stand beside config"),
    ),
    flags("no pipelines, written out", logstash({ pipelines: [], pipelinesRef: secret }), "spec.pipelinesRef: cannot"),
    flags("two names", logstash({ pipelinesRef: { ...secret, configMapName: "b" } }), "configMapName: cannot"),
    passes("references", logstash({ configRef: secret, pipelinesRef: secret })),
    passes("a ConfigMap", logstash({ pipelinesRef: { configMapName: "a" } })),
    passes("in the object", logstash({ config: {}, pipelines: [] })),
  ],
});

const sourceNamed = rule({
  id: "es-source-named",
  severity: "warn",
  description: "A `configRef` or `pipelinesRef` names something, or ECK silently uses its defaults.",
  source: "pkg/controller/common, ParseConfigMapOrSecretRefToConfig",
  on: member,
  check: ({ spec }) =>
    listOf("configRef", "pipelinesRef").each((field) => {
      const ref = untyped(spec).get(field).as(shapes.type("PipelinesRef"));
      return forbid(
        allOf(has(ref), ref.secretName.plus(ref.configMapName).isEmpty()),
        "names nothing, so the defaults apply; give a secretName",
      );
    }),
  fixtures: [
    flags("pipelines", logstash({ pipelinesRef: {} }), "spec.pipelinesRef: names nothing"),
    flags("configuration", beat({ configRef: { secretName: "" } }), "spec.configRef: names nothing"),
    passes("names", logstash({ configRef: secret, pipelinesRef: { configMapName: "b" } })),
    passes("none", logstash()),
  ],
});

const clusterName = rule({
  id: "es-logstash-cluster-name",
  description: "Each of a Logstash's references has a `clusterName`, which starts the names of its variables.",
  source: "pkg/controller/logstash/validation, checkESRefsNamed",
  on: Logstash,
  check: ({ spec }) => spec.elasticsearchRefs.each((ref) => check(isSet(ref.clusterName), "is missing")),
  fixtures: [
    flags("none", logstash({ elasticsearchRefs: [{ name: "a" }] }), "elasticsearchRefs[a].clusterName: is missing"),
    passes("one", logstash({ elasticsearchRefs: [{ name: "a", clusterName: "b" }] })),
  ],
});

const securing = (...entries: readonly object[]): object => kibana({ secureSettings: [{ ...secret, entries }] });

const secureSettings = rule({
  id: "es-secure-setting-entries",
  severity: "warn",
  description:
    "The `entries` of a secure setting are keys that a Secret can have, or ECK stops once the Secret exists.",
  source: "pkg/controller/common/keystore, retrieveUserSecret",
  on: member,
  check: ({ spec }) =>
    spec.secureSettings.each(({ entries }) =>
      when(
        has(entries),
        check(isSet(entries), "is empty; leave it out to take every key"),
        entries.each(({ key, path }) => {
          const name = path.orElse(key);
          return check(name.matches(/^[-\w.]+$/), msg`"${name}" is no setting's name; use letters, digits and -_.`);
        }),
      ),
    ),
  fixtures: [
    flags("none", securing(), "entries: is empty"),
    flags("a file's path", securing({ key: "a", path: "/etc/a" }), '"/etc/a" is no setting'),
    passes("settings", securing({ key: "a", path: "s3.client.default.access_key" }, { key: "b" })),
    passes("every key", cluster({ "spec.secureSettings": [secret] })),
  ],
});

export const sourceRules = [oneSource, sourceNamed, clusterName, secureSettings];
