import { objectOf } from "../admission/metadata.ts";
import { optionsExpression } from "../compile/emit/options.ts";
import type { Json, JsonObject } from "../json.ts";
import type { Pack } from "../builder/pack.ts";
import { GENERATED_NOTICE, writeYaml } from "./write-yaml.ts";
import { KNOWN } from "../compile/finding.ts";

/** On the policies whose first variable is `options`, with the name of their pack. */
export const OPTIONS_LABEL = "vapsmith/options";

export type SiteLists = Readonly<Record<string, readonly string[]>>;

function variablesOf(policy: JsonObject): Json[] {
  const { variables } = objectOf(policy.spec);
  return Array.isArray(variables) ? variables : [];
}

export function hasOptions(policy: JsonObject): boolean {
  return objectOf(variablesOf(policy)[0]).name === KNOWN.options;
}

/** The resource with other site lists, as the Kustomize patch and the Helm value leave it. */
export function withOptions(resource: JsonObject, lists: SiteLists): JsonObject {
  return withOptionsExpression(resource, optionsExpression(lists));
}

export function withOptionsExpression(resource: JsonObject, expression: string): JsonObject {
  if (!hasOptions(resource)) return resource;
  const variables = variablesOf(resource).with(0, { name: KNOWN.options, expression });
  return { ...resource, spec: { ...objectOf(resource.spec), variables } };
}

export function siteListsOf({ siteLists }: Pack): Record<string, string[]> {
  return Object.fromEntries(siteLists.map(({ name, value }) => [name, [...value]]));
}

/** A JSON patch to copy and edit. A strategic merge would wipe the other variables. */
export function optionsPatchOf(pack: Pack): string {
  const operations = [
    { op: "test", path: "/spec/variables/0/name", value: KNOWN.options },
    {
      op: "replace",
      path: "/spec/variables/0",
      value: { name: KNOWN.options, expression: optionsExpression(siteListsOf(pack)) },
    },
  ];
  return `# ${GENERATED_NOTICE}
# To set the site lists, edit a copy of this file, keeping every list, and add this to your kustomization:
#
# patches:
#   - path: site-lists.patch.yaml
#     target:
#       labelSelector: ${OPTIONS_LABEL}=${pack.name}
${writeYaml(operations)}`;
}
