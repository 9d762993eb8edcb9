import { allOf, anyOf, choose, type Bool, type Dict, type List, type Str } from "vapsmith";

// The name formats of k8s.io/apimachinery/pkg/util/validation.

const SUBDOMAIN = "[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*";
const NAME = "[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?";

/** What to tell the user, after "use". */
export const DNS_LABEL_FORM = "up to 63 lower-case letters, digits and inner hyphens";
export const DNS_SUBDOMAIN_FORM = "lower-case letters, digits and inner hyphens or dots";
export const LABEL_FORM = "up to 63 letters, digits and inner -_.";

/** The name of a container, a volume or a namespace. @example isDnsLabel(container.name) */
export const isDnsLabel = (name: Str): Bool => name.matches("^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$");

/** The name of most objects. @example isDnsSubdomain(text`x-${template.name}`) */
export const isDnsSubdomain = (name: Str): Bool => name.matches(`^${SUBDOMAIN}$`).and(name.size().lte(253));

/** The key of a label, with an optional DNS prefix, whose length is not tested. @example isQualifiedName(key) */
export const isQualifiedName = (key: Str): Bool => key.matches(`^(${SUBDOMAIN}/)?${NAME}$`);

/** It may be empty. @example labels.each((value) => check(isLabelValue(value), "…")) */
export const isLabelValue = (value: Str): Bool => value.matches(`^(${NAME})?$`);

export interface Selector {
  readonly matchLabels: Dict<Str>;
  readonly matchExpressions: List<{ readonly key: Str; readonly operator: Str; readonly values: List<Str> }>;
}

/**
 * The selector selects these labels. An unknown operator selects everything, and so does a key for which `isExempt`
 * holds, such as one that the operator adds.
 *
 * @example selects(spec.selector, spec.template.metadata.labels)
 */
export function selects(selector: Selector, labels: Dict<Str>, isExempt?: (key: Str) => Bool): Bool {
  const orExempt = (key: Str, holds: Bool): Bool => anyOf(holds, isExempt?.(key) ?? false);
  return allOf(
    selector.matchLabels
      .entries()
      .every(({ key, value }) => orExempt(key, labels.has(key).and(labels.get(key).eq(value)))),
    selector.matchExpressions.every(({ key, operator, values }) => {
      const isMet = labels.has(key).and(operator.endsWith("In").implies(labels.get(key).in(values)));
      return orExempt(key, choose(isMet, operator.in(["NotIn", "DoesNotExist"]), operator.in(["In", "Exists"])).not());
    }),
  );
}

export const PORT_NAME_FORM = "up to 15 lower-case letters, digits and single inner hyphens, with a letter";

/** @example isPortName(port.name) */
export const isPortName = (name: Str): Bool => name.matches("^([0-9]+-?)*[a-z](-?[a-z0-9])*$").and(name.size().lte(15));
