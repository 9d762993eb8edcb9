import { call, constant, root } from "../terms/build.ts";
import { computedList, type List } from "./list.ts";
import { Str } from "./str.ts";
import { refuse } from "./trace.ts";

export type SiteList<Name extends string = string> = List<Str> & { readonly name: Name; readonly description: string };

/**
 * A list of strings that differs from cluster to cluster. It is empty by default, and is set in the config, by a Helm
 * value or by a Kustomize patch. The pack must name it in `siteLists`.
 *
 * @example const injected = siteList("injectedVolumes", "Volumes that a webhook adds to every pod.");
 */
export function siteList<const Name extends string>(name: Name, description: string): SiteList<Name> {
  if (!/^[a-z][A-Za-z0-9]*$/.test(name))
    refuse(`${JSON.stringify(name)} is no name for a site list`, 'Use camel case, such as "injectedVolumes".');
  const values = call("option", root("options"), constant(name));
  return Object.assign(
    computedList(values, (term) => new Str({ term })),
    { name, description },
  );
}
