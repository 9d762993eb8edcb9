import type { JsonObject } from "../../json.ts";
import { findShapeFaults } from "../../schema/faults.ts";
import { COMMON_FIELDS, objectShape } from "../../schema/plain-shape.ts";
import {
  dnsLabel,
  labelValue,
  type NameRule,
  namespaceName,
  pathSegment,
  qualifiedName,
  subdomain,
} from "../field-faults.ts";
import { kindOf, objectOf, textOf } from "../metadata.ts";
import type { FieldPath } from "../policy-error.ts";
import { quoted, type Refusal } from "./refusal.ts";

const SHAPE = objectShape(COMMON_FIELDS, { open: true });
const ANNOTATION_BYTES = 256 * 1024;
const LONGEST_CRON_JOB_NAME = 52;

/** The built-in kinds whose names are not subdomains. */
const NAME_RULES = new Map<string, NameRule>([
  ["/Service", dnsLabel],
  ["/Namespace", namespaceName],
  ["apps/StatefulSet", namespaceName],
  [
    "batch/CronJob",
    (name) =>
      name.length > LONGEST_CRON_JOB_NAME
        ? `must be no more than ${LONGEST_CRON_JOB_NAME} characters`
        : subdomain(name),
  ],
  ...[
    ...["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"].map((kind) => `rbac.authorization.k8s.io/${kind}`),
    ...["certificates.k8s.io/CertificateSigningRequest", "certificates.k8s.io/ClusterTrustBundle"],
    ...["apiregistration.k8s.io/APIService", "networking.k8s.io/IPAddress", "policy/PodDisruptionBudget", "/Event"],
  ].map((kind) => [kind, pathSegment] as const),
]);

/** What the server, or kubectl before it, refuses in an object's `metadata`. */
export function metadataRefusals(object: JsonObject, { isNamespaced }: { isNamespaced: boolean }): Refusal[] {
  const refusals: Refusal[] = findShapeFaults(object, SHAPE);
  const refuse = (at: FieldPath, message: string): void => {
    refusals.push({ rule: "object-metadata", segments: ["metadata", ...at], message });
  };
  const test = (at: FieldPath, text: string, rule: NameRule): void => {
    const problem = rule(text);
    if (problem !== undefined) refuse(at, `${quoted(text)} is not valid: ${problem}`);
  };

  const { group, kind } = kindOf(object);
  const { name, generateName, namespace, labels, annotations } = objectOf(object.metadata);
  // OpenShift's own server takes names such as `system:admin` and `image:tag`.
  const nameRule = NAME_RULES.get(`${group}/${kind}`) ?? (group.endsWith(".openshift.io") ? pathSegment : subdomain);
  if (textOf(name) !== "") test(["name"], textOf(name), nameRule);
  else if (textOf(generateName) !== "") {
    const problem = nameRule(textOf(generateName).replace(/-$/, "a"));
    if (problem !== undefined) refuse(["generateName"], `${quoted(generateName)} is not valid: ${problem}`);
  } else if ((name ?? "") === "" && !/^auth\w+\.k8s\.io$/.test(group))
    refuse([], "a name or a generateName is required");
  if (isNamespaced && textOf(namespace) !== "") test(["namespace"], textOf(namespace), namespaceName);

  for (const [key, value] of Object.entries(objectOf(labels))) {
    test(["labels", key], key, qualifiedName);
    test(["labels", key], textOf(value), labelValue);
  }
  let bytes = 0;
  for (const [key, value] of Object.entries(objectOf(annotations))) {
    test(["annotations", key], key, (text) => qualifiedName(text.toLowerCase()));
    bytes += Buffer.byteLength(key + textOf(value));
  }
  if (bytes > ANNOTATION_BYTES) refuse(["annotations"], `they have ${bytes} bytes, and may have ${ANNOTATION_BYTES}`);
  return refusals;
}
