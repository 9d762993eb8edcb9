import { DEFAULT_USER } from "../admission/users.ts";
import { optionsExpression } from "../compile/emit/options.ts";
import type { JsonObject } from "../json.ts";
import { withOptionsExpression } from "../output/options.ts";
import { type BuiltPack, siteListsFor } from "./built-pack.ts";
import type { Submission } from "./fixture-request.ts";

const GROUP_PREFIX = "vapsmith:site-lists-";

export interface SwitchedPack {
  readonly resources: JsonObject[];
  /** The same request, by a user for whom the resources hold its site lists. */
  readonly choosing: (submission: Submission) => Submission;
}

/**
 * Other site lists make the server compile a policy again, which takes seconds. So the policies hold the lists of all
 * the submissions at once, and a group of the user says which apply.
 */
export function withSwitchedLists(built: BuiltPack, submissions: readonly Submission[]): SwitchedPack {
  const expressionOf = (submission?: Submission): string =>
    optionsExpression(siteListsFor(built.pack, submission?.siteLists));
  const choices = [...new Set([undefined, ...submissions].map(expressionOf))];
  const groups = `request.userInfo.?groups.orValue([]).filter(group, group.startsWith('${GROUP_PREFIX}'))`;
  const chosen = `[${choices.join()}][(${groups}.map(group, int(group.substring(${GROUP_PREFIX.length}))) + [0])[0]]`;
  return {
    resources: built.resources().map((each) => (choices.length > 1 ? withOptionsExpression(each, chosen) : each)),
    choosing(submission) {
      const choice = choices.indexOf(expressionOf(submission));
      if (choice === 0) return submission;
      const { username, groups = DEFAULT_USER.groups } = submission.user ?? DEFAULT_USER;
      return { ...submission, user: { username, groups: [...groups, GROUP_PREFIX + choice] } };
    },
  };
}
