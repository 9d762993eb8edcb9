import type { JsonObject } from "../json.ts";
import type { EmittedPack, Files } from "./base.ts";
import { ACTIONS, exclusionOf, type Delivery } from "./bindings.ts";
import { siteListsOf } from "./options.ts";
import { readTemplate, renderTemplate } from "./template.ts";
import { digestOf } from "./versions.ts";
import { escapeUnprintable, GENERATED_NOTICE, writeYaml, writeYamlFile } from "./write-yaml.ts";

/** Holds the policy files. Helm keeps a release in a Secret of at most 1 MiB, with the chart's files but no subchart's. */
const DATA_CHART = { name: "manifests", version: "1.0.0" };

/** Helm reads the policies as data and not as templates, so that a `{{` in them stays as it is. */
export function chartFiles(packs: readonly EmittedPack[], delivery: Delivery, optIn: readonly string[]): Files {
  const siteLists = packs.map(({ pack }) => [pack.name, siteListsOf(pack)] as const);
  const files = new Map([
    ["values.yaml", valuesOf(packs, delivery, optIn)],
    ["values.schema.json", `${JSON.stringify(schemaOf(packs), undefined, 2)}\n`],
    ["templates/policies.yaml", readTemplate("chart/policies.yaml")],
    ["templates/alerts.yaml", readTemplate("chart/alerts.yaml")],
    [
      "built.yaml",
      writeYamlFile({ actions: ACTIONS, exclusion: exclusionOf(delivery), siteLists: Object.fromEntries(siteLists) }),
    ],
    [`charts/${DATA_CHART.name}/Chart.yaml`, writeYamlFile({ apiVersion: "v2", ...DATA_CHART })],
    ...packs.flatMap(({ pack, manifests }) =>
      [...manifests].map(([name, text]) => [`charts/${DATA_CHART.name}/${pack.name}/${name}`, text] as const),
    ),
  ]);
  const chart = {
    apiVersion: "v2",
    name: delivery.name,
    description: `ValidatingAdmissionPolicies: ${packs.map(({ pack }) => pack.name).join(", ")}`,
    // Flux upgrades a release from Git only when the chart's version changes.
    version: `1.0.0+${digestOf([...files])}`,
    dependencies: [DATA_CHART],
  };
  return files.set("Chart.yaml", writeYamlFile(chart));
}

function valuesOf(packs: readonly EmittedPack[], { excludedNamespaces }: Delivery, optIn: readonly string[]): string {
  return renderTemplate("chart/values.yaml", {
    notice: GENERATED_NOTICE,
    excludedNamespaces: flowList(excludedNamespaces),
    packs: packs.map(({ pack }) => ({
      name: yamlKey(pack.name),
      enabled: !optIn.includes(pack.name),
      lists: pack.siteLists.map(({ name, description, value }) => ({
        name: yamlKey(name),
        description: description.replace(/[\s\p{Cc}\uFFFE\uFFFF]+/gu, " "),
        value: flowList(value),
      })),
    })),
  });
}

const yamlKey = (name: string): string => writeYaml(name).trimEnd();
const flowList = (items: readonly string[]): string =>
  `[${items.map((item) => escapeUnprintable(JSON.stringify(item))).join(", ")}]`;

function schemaOf(packs: readonly EmittedPack[]): JsonObject {
  const closed = (properties: JsonObject): JsonObject => ({ type: "object", additionalProperties: false, properties });
  const strings = { type: "array", items: { type: "string" } };
  const ofPack = ({ pack }: EmittedPack): [string, JsonObject] => {
    const lists = Object.keys(siteListsOf(pack)).map((name) => [name, strings] as const);
    return [pack.name, closed({ enabled: { type: "boolean" }, options: closed(Object.fromEntries(lists)) })];
  };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    $comment: GENERATED_NOTICE,
    ...closed({
      mode: { enum: Object.keys(ACTIONS) },
      excludedNamespaces: strings,
      alerts: closed({
        enabled: { type: "boolean" },
        labels: { type: "object", additionalProperties: { type: "string" } },
      }),
      packs: closed(Object.fromEntries(packs.map(ofPack))),
      [DATA_CHART.name]: { type: "object" },
      // Helm adds these to the values of a chart that another depends on.
      global: { type: "object" },
      enabled: { type: "boolean" },
    }),
    required: ["mode", "packs"],
  };
}
