import type { Pack } from "../../builder/pack.ts";
import { kindKey } from "../../builder/target.ts";
import { groupBy } from "../../group-by.ts";
import type { JsonObject } from "../../json.ts";
import type { Kind } from "../../schema/shape.ts";
import type { Draft } from "./draft.ts";

/** They change a Pod's spec, and send the whole Pod. */
const POD_SUBRESOURCES = ["pods/ephemeralcontainers", "pods/resize"];

interface Requested {
  readonly apiGroups: string[];
  readonly apiVersions: string[];
  readonly operations: string[];
  readonly resources: string[];
}

/** The requests that a policy sees. */
export function matchConstraintsOf(pack: Pack, { kinds, requests }: Pick<Draft, "kinds" | "requests">): JsonObject {
  const ruleFor = (kind: Kind): Requested => {
    const { group, version, plural, sentTo } = kind;
    const rule = (operations: string[], ...resources: string[]): Requested => ({
      apiGroups: [sentTo?.group ?? group],
      apiVersions: [version],
      operations,
      resources,
    });
    if (sentTo) return rule([sentTo.operation], `${plural}/${sentTo.subresource}`);
    if (requests === "delete") return rule(["DELETE"], plural);
    if (requests !== "write") return rule(["UPDATE"], `${plural}/${requests}`);
    if (pack.createOnly?.some((other) => kindKey(other) === kindKey(kind))) return rule(["CREATE"], plural);
    return rule(["CREATE", "UPDATE"], plural, ...(kindKey(kind) === "/Pod" ? POD_SUBRESOURCES : []));
  };
  const { namespaceSelector, objectSelector } = pack;
  const selectors = Object.entries({ namespaceSelector, objectSelector }).filter(([, given]) => given !== undefined);
  const alike = groupBy(kinds.map(ruleFor), (rule) => JSON.stringify({ ...rule, resources: [] }));
  const resourceRules = [...alike.values()].map((rules) => ({
    ...rules[0],
    resources: rules.flatMap(({ resources }) => resources),
  }));
  return { resourceRules, ...(Object.fromEntries(selectors) as JsonObject) };
}
