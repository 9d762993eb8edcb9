import {
  type Admission,
  type AdmissionResult,
  createAdmission,
  isPolicy,
  validatePolicies,
} from "../admission/index.ts";
import { labelsOf, objectOf } from "../admission/metadata.ts";
import { formatFieldPath, type PolicyError } from "../admission/policy-error.ts";
import { KUBERNETES_VERSIONS, NEWEST_KUBERNETES } from "../cel/index.ts";
import { type Finding, recordedFindingsOf } from "../compile/finding.ts";
import { compilePack } from "../compile/index.ts";
import type { CompiledPack, CompileOptions } from "../compile/policy.ts";
import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import { readYaml } from "../input/read-yaml.ts";
import { type EmittedPack, emitPack, kindsOfPack } from "../output/base.ts";
import { type Delivery, MODE_LABEL, ROLE_LABEL } from "../output/bindings.ts";
import { type SiteLists, withOptions } from "../output/options.ts";
import type { Pack } from "../builder/pack.ts";
import type { Severity } from "../severity.ts";
import type { Kind } from "../schema/shape.ts";
import { requestOf, type Submission } from "./fixture-request.ts";
import { blameUserCode } from "./user-code.ts";

export interface BuildSettings extends Delivery {
  /** By `id` or `pack/id`. */
  readonly severities: Readonly<Record<string, Severity | "off">>;
}

export const DEFAULT_SETTINGS: BuildSettings = {
  name: "policies",
  kubernetes: { oldest: KUBERNETES_VERSIONS[0] ?? NEWEST_KUBERNETES, newest: NEWEST_KUBERNETES },
  excludedNamespaces: [],
  severities: {},
};

/** What admission says of a request. */
export interface Answer extends AdmissionResult {
  readonly findings: readonly Finding[];
  /** The messages of expressions that failed to evaluate, also those that the policy ignores. */
  readonly errors: readonly string[];
}

export function answerOf(result: AdmissionResult): Answer {
  return {
    ...result,
    findings: result.failures.filter(({ isError }) => !isError).flatMap(recordedFindingsOf),
    errors: [...result.failures.filter(({ isError }) => isError), ...result.ignored].map(
      ({ policy, message }) => `${policy}: ${message}`,
    ),
  };
}

/** A pack as a cluster gets it: compiled, written as YAML and parsed back. */
export class BuiltPack {
  readonly emitted: EmittedPack;
  readonly kinds: readonly Kind[];
  readonly paramKind?: Kind;
  private readonly parsed: readonly JsonObject[];
  private readonly admissions = new Map<string, Admission>();

  /** Throws an `InputError` for a rule that cannot be compiled, or whose CEL the oldest target would refuse. */
  constructor(
    readonly pack: Pack,
    readonly settings: BuildSettings = DEFAULT_SETTINGS,
  ) {
    this.kinds = kindsOfPack(pack);
    this.paramKind = pack.params?.kind;
    this.emitted = emitPack(compile(pack, settings), settings);
    this.parsed = [...this.emitted.manifests].flatMap(([file, text]) => readYaml(text, file) as JsonObject[]);
    const [refusal] = validatePolicies(this.parsed, { kubernetes: settings.kubernetes.oldest });
    if (refusal) throw blameRule(pack, settings, refusal);
  }

  /**
   * The policies and bindings that fixtures meet: no namespace or object is left out by a selector, lists that are not
   * given are empty, and a fixture of a rule that reads no param need not bring one.
   */
  resources(given: SiteLists = {}): JsonObject[] {
    const lists = siteListsFor(this.pack, given);
    return this.parsed
      .filter((resource) => labelsOf(resource)[ROLE_LABEL] !== "params")
      .map((resource) => withoutSelectors(withOptions(resource, lists)));
  }

  /** Runs on the newest target, which charges the most. */
  admit(submission: Submission): Answer {
    const key = JSON.stringify(siteListsFor(this.pack, submission.siteLists));
    let admission = this.admissions.get(key);
    if (!admission) {
      const options = { kubernetes: this.settings.kubernetes.newest, kinds: this.kinds.concat(this.paramKind ?? []) };
      this.admissions.set(key, (admission = createAdmission(this.resources(submission.siteLists), options)));
    }
    return answerOf(admission.admit(requestOf(submission)));
  }
}

export function siteListsFor({ siteLists }: Pack, given: SiteLists = {}): SiteLists {
  return Object.fromEntries(siteLists.map(({ name }) => [name, Object.hasOwn(given, name) ? (given[name] ?? []) : []]));
}

export function compileOptionsFor(pack: Pack, { severities, kubernetes }: BuildSettings): CompileOptions {
  const chosen = pack.rules.flatMap(({ id }) => {
    const key = [`${pack.name}/${id}`, id].find((key) => Object.hasOwn(severities, key));
    return key === undefined ? [] : [[id, severities[key]] as [string, Severity | "off"]];
  });
  return { oldestKubernetes: kubernetes.oldest, severities: Object.fromEntries(chosen) };
}

function compile(pack: Pack, settings: BuildSettings): CompiledPack {
  return blameUserCode(`pack ${pack.name}`, () => compilePack(pack, compileOptionsFor(pack, settings)));
}

/** A policy holds many rules, so the one at fault is found by compiling each alone. */
function blameRule(pack: Pack, settings: BuildSettings, refusal: PolicyError): InputError {
  const { oldest, newest } = settings.kubernetes;
  const causeOf = ({ faults: [fault] }: PolicyError): string =>
    fault?.within?.problem ?? `${formatFieldPath(fault?.path ?? [])}: ${fault?.problem.split("\n")[0]}`;
  for (const rule of pack.rules) {
    const resources = compile({ ...pack, rules: [rule] }, settings).policies.map(({ resource }) => resource);
    const [own] = validatePolicies(resources, { kubernetes: oldest });
    if (!own) continue;
    const isTooNew = validatePolicies(resources, { kubernetes: newest }).length === 0;
    return new InputError(
      rule.site.toString(),
      `rule ${rule.id}: Kubernetes ${oldest} would refuse its CEL: ${causeOf(own)}`,
      isTooNew
        ? "Do without that, or raise kubernetes.oldest in the config."
        : "Mend the rule's pattern or tagged CEL.",
    );
  }
  return new InputError(
    pack.site.toString(),
    `pack ${pack.name}: Kubernetes ${oldest} would refuse ${refusal.place}: ${causeOf(refusal)}`,
    "No rule is refused alone, so try splitting the pack.",
  );
}

function withoutSelectors(resource: JsonObject): JsonObject {
  const spec = objectOf(resource.spec);
  const key = isPolicy(resource) ? "matchConstraints" : "matchResources";
  const match = objectOf(spec[key]);
  const { matchExpressions: given } = objectOf(match.namespaceSelector);
  const matchExpressions = Array.isArray(given) ? given.filter((each) => objectOf(each).key === MODE_LABEL) : [];
  return {
    ...resource,
    spec: { ...spec, [key]: { ...match, namespaceSelector: { matchExpressions }, objectSelector: {} } },
  };
}
