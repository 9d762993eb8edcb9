import { createAdmission, isBinding, isCrd, isPolicy, validatePolicies } from "../admission/index.ts";
import { Kinds } from "../admission/kinds.ts";
import { apiVersionOf, type GroupVersionKind, kindOf, nameOf, namespaceOf, objectOf } from "../admission/metadata.ts";
import { ADMISSION_GROUP, BINDING_KIND, type PolicySpec } from "../admission/resources.ts";
import type { Admission, AdmissionOptions, AdmissionResult } from "../admission/types.ts";
import { impersonated } from "../admission/users.ts";
import { distinctKinds } from "../builder/target.ts";
import type { InputError } from "../errors.ts";
import { boundNames, isGenerated, locatePolicyError, type PolicySet } from "../input/policy-set.ts";
import type { JsonObject } from "../json.ts";
import type { Kind } from "../schema/shape.ts";
import { namespaceNamedBy, requestOf, type Submission, withMetadata } from "./fixture-request.ts";
import { kindFor, SENT_KINDS } from "./served-kinds.ts";

const specOf = ({ spec }: JsonObject): JsonObject => objectOf(spec);
const isOfKind = (object: JsonObject, { group, kind }: GroupVersionKind): boolean =>
  object.kind === kind && kindOf(object).group === group;

/** The faults for which a server would refuse the policies, each at its place. */
export function faultsOf(policies: PolicySet, kubernetes?: string): InputError[] {
  const handWritten = policies.resources.filter((resource) => !isGenerated(resource));
  return validatePolicies(handWritten, { kubernetes }).flatMap((error) => locatePolicyError(error, policies));
}

/** Anyone's policies, for requests that are written like fixtures. They must be free of `faultsOf`. */
export class Simulator {
  readonly policyNames: readonly string[];
  readonly paramKinds: readonly Kind[];
  readonly crds: readonly JsonObject[];
  private readonly served: Kinds;
  private readonly admissions = new Map<string | undefined, Admission>();

  constructor(
    readonly policies: PolicySet,
    private readonly options: Pick<AdmissionOptions, "kubernetes" | "observe"> = {},
  ) {
    const { resources, kinds } = policies;
    const specs = resources.filter(isPolicy).map((policy) => specOf(policy) as PolicySpec);
    const rules = specs.flatMap(({ matchConstraints }) => matchConstraints?.resourceRules ?? []);
    this.policyNames = [...new Set(resources.filter(isPolicy).map(nameOf))];
    this.crds = resources.filter(isCrd);
    this.served = new Kinds(this.crds, kinds, rules);
    this.paramKinds = distinctKinds(specs.flatMap(({ paramKind }) => (paramKind ? this.paramKindOf(paramKind) : [])));
  }

  kindOf(object: JsonObject): Kind {
    return kindFor(kindOf(object), this.served, this.policies);
  }

  isBound(policy: string): boolean {
    return boundNames(this.policies).has(policy);
  }

  /** The policies and bindings. One policy that is asked for by name is bound if it is not yet. */
  resourcesOf(only?: string): JsonObject[] {
    const isWanted = (name: unknown): boolean => only === undefined || name === only;
    const resources = this.policies.resources.filter((each) =>
      isPolicy(each) ? isWanted(nameOf(each)) : isBinding(each) && isWanted(specOf(each).policyName),
    );
    return only === undefined || this.isBound(only) ? resources : [...resources, denyingBinding(only)];
  }

  admissionOf(only?: string): Admission {
    let admission = this.admissions.get(only);
    if (!admission) {
      const kinds = [...this.policies.kinds, ...this.paramKinds, ...SENT_KINDS];
      const options = { ...this.options, kinds, isSound: isGenerated };
      this.admissions.set(only, (admission = createAdmission([...this.crds, ...this.resourcesOf(only)], options)));
    }
    return admission;
  }

  admit(submission: Submission, only?: string): AdmissionResult {
    return this.admissionOf(only).admit(requestOf(submission));
  }

  /** Adds what the request leaves to the cluster: the Namespace and params that come with the policies, and groups. */
  completed(submission: Submission): Submission {
    const { resources } = this.policies;
    const name = namespaceNamedBy(submission) || "default";
    const namespace = resources.findLast((each) => isOfKind(each, NAMESPACE) && nameOf(each) === name);
    const { labels, annotations } = objectOf(namespace?.metadata) as Record<string, Record<string, string> | undefined>;
    const { user, params: own } = submission;
    const isReplaced = (kind: Kind): boolean => own?.length === 0 || (own ?? []).some((each) => isOfKind(each, kind));
    const kept = this.paramKinds.filter((kind) => !isReplaced(kind));
    const params = [
      ...resources.filter((each) => kept.some((kind) => isOfKind(each, kind))),
      ...(own ?? []).map((param) => withMetadata(param, { namespace: namespaceOf(param) || name })),
    ];
    return {
      ...submission,
      namespaceLabels: submission.namespaceLabels ?? labels,
      namespaceAnnotations: submission.namespaceAnnotations ?? annotations,
      user: user && impersonated(user),
      params,
    };
  }

  /** Without a CRD, a kind of param is taken to be cluster-scoped if there are some, and none names a namespace. */
  private paramKindOf(paramKind: NonNullable<PolicySpec["paramKind"]>): Kind {
    const kind = this.kindOf({ ...paramKind });
    if (this.served.lookUp(kind).source !== "guess") return kind;
    const given = this.policies.resources.filter((each) => isOfKind(each, kind));
    const isPlaced = given.some((param) => namespaceOf(param) !== "");
    return given.length === 0 ? kind : { ...kind, scope: isPlaced ? "Namespaced" : "Cluster" };
  }
}

const NAMESPACE = { group: "", version: "v1", kind: "Namespace" };

function denyingBinding(policyName: string): JsonObject {
  return {
    apiVersion: apiVersionOf({ group: ADMISSION_GROUP, version: "v1" }),
    kind: BINDING_KIND,
    metadata: { name: policyName },
    spec: { policyName, validationActions: ["Deny"], paramRef: { selector: {}, parameterNotFoundAction: "Deny" } },
  };
}
