import { dnsLabel, FieldFaults, pathSegment, qualifiedName, subdomain } from "./field-faults.ts";
import { kindOf } from "./metadata.ts";
import type { FieldFault } from "./policy-error.ts";
import type { BindingSpec, Decoded, Metadata, ParamKind, PolicySpec, Validation } from "./resources.ts";
import { validateMatch, validateSelector } from "./validate-match.ts";

const MAX_MATCH_CONDITIONS = 64;
const MAX_AUDIT_ANNOTATIONS = 20;
const MAX_VALUE_EXPRESSION_BYTES = 5 * 1024;
const RESERVED = new Set(
  "true false null in as break const continue else for function if import let loop package namespace return var void while".split(
    " ",
  ),
);

const isBlank = (text: string | undefined): boolean => (text ?? "").trim() === "";

/** Why the server would refuse a policy, apart from what it takes the CEL compiler to see. */
export function policyFaults({ name, metadata, spec }: Decoded<PolicySpec>): FieldFault[] {
  const faults = new FieldFaults();
  validateName(metadata, faults);
  faults.oneOf(["spec", "failurePolicy"], spec.failurePolicy, ["Fail", "Ignore"]);
  if (spec.paramKind) validateParamKind(spec.paramKind, faults);
  if (!spec.matchConstraints) {
    faults.required(["spec", "matchConstraints"]);
  } else {
    validateMatch(spec.matchConstraints, ["spec", "matchConstraints"], faults);
    if (!spec.matchConstraints.resourceRules?.length) faults.required(["spec", "matchConstraints", "resourceRules"]);
  }
  validateMatchConditions(spec, faults);
  validateVariables(spec, faults);
  if (!spec.validations?.length && !spec.auditAnnotations?.length) {
    for (const field of ["validations", "auditAnnotations"]) {
      faults.required(["spec", field], "validations or auditAnnotations must contain at least one item");
    }
  }
  spec.validations?.forEach((validation, index) => validateValidation(validation, index, faults));
  validateAuditAnnotations(name, spec, faults);
  return faults.all;
}

/** Why the server would refuse a binding. */
export function bindingFaults({ metadata, spec }: Decoded<BindingSpec>): FieldFault[] {
  const faults = new FieldFaults();
  validateName(metadata, faults);
  if (spec.policyName) faults.name(["spec", "policyName"], spec.policyName, subdomain);
  else faults.required(["spec", "policyName"]);
  if (spec.paramRef) {
    const { name, selector, parameterNotFoundAction } = spec.paramRef;
    const path = ["spec", "paramRef"];
    if (name) faults.name([...path, "name"], name, pathSegment);
    for (const field of name && selector ? ["name", "selector"] : []) {
      faults.add([...path, field], "Forbidden: name and selector are mutually exclusive");
    }
    if (!name && !selector) faults.required(path, "one of name or selector must be specified");
    validateSelector(selector, [...path, "selector"], faults);
    if (!parameterNotFoundAction) faults.required([...path, "parameterNotFoundAction"]);
    else faults.oneOf([...path, "parameterNotFoundAction"], parameterNotFoundAction, ["Deny", "Allow"]);
  }
  if (spec.matchResources) validateMatch(spec.matchResources, ["spec", "matchResources"], faults);

  const [actions, path] = [spec.validationActions ?? [], ["spec", "validationActions"]];
  if (actions.length === 0) faults.required(path, "at least one validation action is required");
  actions.forEach((action, index) => faults.oneOf([...path, index], action, ["Audit", "Deny", "Warn"]));
  faults.unique(actions, (index) => [...path, index]);
  if (actions.includes("Deny") && actions.includes("Warn"))
    faults.invalid(path, actions, "must not contain both Deny and Warn");
  return faults.all;
}

function validateName({ name, generateName }: Metadata, faults: FieldFaults): void {
  if (name) faults.name(["metadata", "name"], name, subdomain);
  else if (!generateName) faults.required(["metadata", "name"], "name or generateName is required");
}

function validateParamKind(paramKind: ParamKind, faults: FieldFaults): void {
  const { group, version, kind } = kindOf(paramKind);
  const [versionPath, kindPath] = [
    ["spec", "paramKind", "apiVersion"],
    ["spec", "paramKind", "kind"],
  ];
  if (group !== "") faults.name(versionPath, group, subdomain);
  if (paramKind.apiVersion) faults.name(versionPath, version, dnsLabel);
  else faults.required(versionPath);
  const problem = dnsLabel(kind.toLowerCase());
  if (kind === "") faults.required(kindPath);
  else if (problem) faults.invalid(kindPath, kind, `may have mixed case, but should otherwise match: ${problem}`);
}

function validateMatchConditions({ matchConditions = [] }: PolicySpec, faults: FieldFaults): void {
  const path = ["spec", "matchConditions"];
  if (matchConditions.length > MAX_MATCH_CONDITIONS) {
    faults.add(path, `Too many: ${matchConditions.length}: must have at most ${MAX_MATCH_CONDITIONS} items`);
  }
  matchConditions.forEach(({ name, expression }, index) => {
    if (isBlank(expression)) faults.required([...path, index, "expression"]);
    if (name) faults.name([...path, index, "name"], name, qualifiedName);
    else faults.required([...path, index, "name"]);
  });
  faults.unique(
    matchConditions.map(({ name }) => name),
    (index) => [...path, index, "name"],
  );
}

function validateVariables({ variables = [] }: PolicySpec, faults: FieldFaults): void {
  variables.forEach(({ name = "", expression }, index) => {
    const path = ["spec", "variables", index];
    if (isBlank(name)) faults.required([...path, "name"], "name is not specified");
    else if (!/^[A-Za-z_]\w*$/.test(name) || RESERVED.has(name)) {
      faults.invalid([...path, "name"], name, "must be a valid CEL identifier");
    }
    if (isBlank(expression)) faults.required([...path, "expression"], "expression is not specified");
  });
}

function validateValidation(validation: Validation, index: number, faults: FieldFaults): void {
  const path = ["spec", "validations", index];
  if (isBlank(validation.expression)) faults.required([...path, "expression"], "expression is not specified");
  for (const field of ["messageExpression", "message"] as const) {
    const text = validation[field];
    if (text && isBlank(text)) faults.invalid([...path, field], text, "must be non-empty if specified");
  }
  if (/[\n\r]/.test(validation.message?.trim() ?? "")) {
    faults.invalid([...path, "message"], validation.message, "must not contain line breaks");
  }
  faults.oneOf([...path, "reason"], validation.reason, ["Forbidden", "Invalid", "RequestEntityTooLarge"]);
}

function validateAuditAnnotations(policy: string, { auditAnnotations = [] }: PolicySpec, faults: FieldFaults): void {
  const path = ["spec", "auditAnnotations"];
  if (auditAnnotations.length > MAX_AUDIT_ANNOTATIONS) {
    faults.add(path, `Invalid value: must not have more than ${MAX_AUDIT_ANNOTATIONS} auditAnnotations`);
  }
  auditAnnotations.forEach(({ key = "", valueExpression = "" }, index) => {
    faults.name([...path, index, "key"], `${policy}/${key}`, qualifiedName);
    const at = [...path, index, "valueExpression"];
    if (isBlank(valueExpression)) faults.required(at, "valueExpression is not specified");
    else if (Buffer.byteLength(valueExpression.trim()) > MAX_VALUE_EXPRESSION_BYTES) {
      faults.required(at, `must not exceed ${MAX_VALUE_EXPRESSION_BYTES} bytes in length`);
    }
  });
  faults.unique(
    auditAnnotations.map(({ key }) => key),
    (index) => [...path, index, "key"],
  );
}
