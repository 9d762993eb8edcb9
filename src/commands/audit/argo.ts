// All that the audit knows of Argo Workflows.
import { kindOf, nameOf, namespaceOf } from "../../admission/index.ts";
import { objectOf, objectsIn, textOf } from "../../admission/metadata.ts";
import type { Client } from "../../cluster/client.ts";
import type { Served } from "../../cluster/discover.ts";
import { listAll, nameSelector, RefusedError } from "../../cluster/list-objects.ts";
import { InputError } from "../../errors.ts";
import { readYaml } from "../../input/read-yaml.ts";
import type { Json, JsonObject } from "../../json.ts";
import type { SiteLists } from "../../output/options.ts";
import type { MissingLists } from "../../report/audit-report.ts";
import { valueAt } from "../../schema/value-at.ts";
import { missingLists, siteListsIn } from "./site-lists.ts";
import type { Voice } from "./voice.ts";

export interface ArgoOptions {
  /** The controllers' ConfigMaps, each as `NAMESPACE/NAME`. By default those with a usual name, in any namespace. */
  readonly argoConfig?: readonly string[];
  readonly includeFinished?: boolean;
}

const PACK = "argo-workflows";
const GROUP = "argoproj.io";
const FINAL_PHASES = ["Succeeded", "Failed", "Error"];
const CONFIG_MAPS = { apiVersion: "v1", kind: "ConfigMap", plural: "configmaps", name: "configmaps" };
/** As Argo's manifests name it, and its Helm chart in a release called argo-workflows. */
const USUAL_NAMES = ["workflow-controller-configmap", "argo-workflows-workflow-controller-configmap"];

export const FINISHED = "finished Workflows (--include-finished judges them)";

/** Its spec is a record of the run, with tags replaced, and nobody will mend it. */
export function isFinished(object: JsonObject): boolean {
  const { group, kind } = kindOf(object);
  return group === GROUP && kind === "Workflow" && FINAL_PHASES.includes(textOf(valueAt(object, ["status", "phase"])));
}

/**
 * The site lists that the controller's `workflowDefaults` call for, if the policies lack some. No verdict shows this:
 * the controller merges the defaults into a stored run, which then passes, while its file is denied.
 */
export async function listsForDefaults(
  client: Client,
  resources: readonly JsonObject[],
  kinds: readonly Served[],
  options: ArgoOptions & Voice,
): Promise<MissingLists | undefined> {
  const lists = siteListsIn(resources).get(PACK);
  if (!lists || !kinds.some(({ name }) => name === `workflows.${GROUP}`)) return undefined;
  const places: string[] = [];
  const defaults: JsonObject[] = [];
  for (const configMap of await configMaps(client, options)) {
    const place = `${namespaceOf(configMap)}/${nameOf(configMap)}`;
    try {
      const own = workflowDefaultsIn(configMap, `ConfigMap ${place}`);
      if (!own) continue;
      places.push(place);
      defaults.push(own);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      options.onError?.(new InputError(`ConfigMap ${place}`, `cannot read its workflowDefaults: ${error.problem}`));
    }
  }
  const missing = missingLists(PACK, lists, suppliedBy(defaults));
  const cause = `Argo's workflowDefaults in ${places.join(", ")} supply these. A file that relies on them breaks a rule, even if its stored run passes`;
  return missing && { ...missing, cause };
}

/** They are listed by name, for which a role can grant just these. */
async function configMaps(client: Client, { argoConfig, onNote, onError }: ArgoOptions & Voice): Promise<JsonObject[]> {
  const found: JsonObject[] = [];
  let why = `no ConfigMap is named ${USUAL_NAMES.join(" or ")}`;
  for (const place of argoConfig ?? USUAL_NAMES) {
    const [name = "", namespace] = place.split("/").reverse();
    let own: JsonObject[] = [];
    try {
      own = await listAll(client, CONFIG_MAPS, { namespace, selectors: nameSelector(name) });
      if (argoConfig) why = "there is no such ConfigMap";
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      why = error.reply.message;
    }
    if (argoConfig && own.length === 0) onError?.(new InputError(`--argo-config ${place}`, why));
    found.push(...own);
  }
  if (!argoConfig && found.length === 0) {
    onNote?.(`Argo's workflowDefaults are not known, as ${why}; name the controller's with --argo-config`);
  }
  return found;
}

/** The controller takes its whole configuration under the key `config`, or else a key for each setting. */
function workflowDefaultsIn({ data }: JsonObject, place: string): JsonObject | undefined {
  const { config, workflowDefaults } = objectOf(data);
  const [value] = readYaml(textOf(config ?? workflowDefaults), place);
  const defaults = config === undefined ? value : valueAt(value, ["workflowDefaults"]);
  return defaults ? objectOf(defaults) : undefined;
}

/** What some `workflowDefaults` give a Workflow, under the names of the pack's site lists. */
export function suppliedBy(defaults: readonly JsonObject[]): SiteLists {
  const at = (...paths: string[]): Json[] =>
    defaults.flatMap((each) => paths.map((path) => valueAt(each, path.split(".")) ?? null));
  const items = (path: string): JsonObject[] => at(path).flatMap(objectsIn);
  const names = (path: string): string[] => items(path).map(({ name }) => textOf(name));
  const fields = {
    entrypoint: at("spec.entrypoint"),
    onExit: at("spec.onExit"),
    priority: at("spec.priority"),
    image: at("spec.templateDefaults.container.image", "spec.templateDefaults.script.image"),
  };
  const metadata = [
    ...at("metadata.labels", "metadata.annotations"),
    ...at(...["labels", "labelsFrom", "annotations"].map((field) => `spec.workflowMetadata.${field}`)),
  ];
  return {
    defaultParameters: names("spec.arguments.parameters").filter(Boolean),
    defaultArtifacts: names("spec.arguments.artifacts").filter(Boolean),
    defaultTemplates: names("spec.templates").filter(Boolean),
    defaultVolumes: [...names("spec.volumes"), ...items("spec.volumeClaimTemplates").map(nameOf)].filter(Boolean),
    defaultMetadata: metadata.flatMap((map) => Object.keys(objectOf(map))),
    defaultFields: Object.entries(fields).flatMap(([field, values]) =>
      values.some((value) => value !== null && value !== "") ? field : [],
    ),
  };
}
