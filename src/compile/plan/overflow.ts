import { parse } from "node:path";
import type { Pack } from "../../builder/pack.ts";
import type { Rule } from "../../builder/rule.ts";
import { InputError } from "../../errors.ts";
import type { CompiledPolicy } from "../policy.ts";

const LONGEST_TOPIC = 30;

/** A topic named after the file that declares the rule. */
function fileTopicOf({ site }: Rule): string {
  const words =
    parse(site.positions()[0]?.file ?? "")
      .name.toLowerCase()
      .match(/[a-z]+/g) ?? [];
  return `${words.join("-").slice(0, LONGEST_TOPIC)}-rules`.replace(/^-|-(?=-)/g, "");
}

/** The pack with the rules of one file moved out of a policy that is too large: the file of its last rule. */
export function withLastFileApart(pack: Pack, { name, rules }: CompiledPolicy): Pack {
  const topic = rules.slice(-1).map(fileTopicOf)[0];
  const moved = new Set(
    rules.filter((rule) => fileTopicOf(rule) === topic && rule.topic !== topic).map(({ id }) => id),
  );
  if (moved.size === 0 || moved.size === rules.length) {
    throw new InputError(
      pack.site.toString(),
      `pack ${pack.name} has more rules than fit in the policy ${name}`,
      'Give some of them a policy of their own with inTopic("name", rules).',
    );
  }
  return { ...pack, rules: pack.rules.map((rule) => (moved.has(rule.id) ? { ...rule, topic } : rule)) };
}
