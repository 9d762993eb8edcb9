import { type EventType, load, type LoadOptions, type State, YAMLException } from "js-yaml";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { KUBECTL_SCHEMA } from "./kubectl-schema.ts";
import { inMebibytes, READ_LIMITS } from "./limits.ts";

/** A fault at an offset of one document's text. */
export class YamlFault extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

export type Path = readonly (string | number)[];

/** A value and the text that it was read from. */
export interface YamlNode {
  /** Space, comments, a tag and an anchor may come first; see `startOf`. */
  readonly from: number;
  end: number;
  value: Json;
  /** A list's items, or a map's keys and values in turn. */
  children: YamlNode[];
  /** Its characters and its levels, with aliases written out. */
  size: number;
  height: number;
}

const TOO_DEEP = `nested more than ${READ_LIMITS.depth} levels deep`;
const NO_PAIR = 'expected "key: value" on this line';

/** The commonest mistakes, which the library describes in the terms of the YAML standard. */
const PLAINER: readonly [RegExp, string][] = [
  [/^nesting exceeded.*/, TOO_DEEP],
  [/^can not read an implicit mapping pair.*/, NO_PAIR],
  [/^bad indentation of a mapping entry/, 'this line is indented wrongly, or its value has ": " and needs quotes'],
  [/^unidentified alias (.*)/, "no anchor named $1 comes before this alias"],
  [/^expected a single document.*/, 'a new document must start with "---"'],
  [/^cannot resolve a node with !<.*:(\w+)>.*/, "this value is no !!$1"],
];

const LEAD = /(?:[ \t\n]+|#.*|[&!]\S*)*/y;
const COLON = /(?:\s|#.*\n)*:/y;

/** Where the text of a node begins. */
export function startOf(text: string, { from }: Pick<YamlNode, "from">): number {
  LEAD.lastIndex = from;
  LEAD.test(text);
  return LEAD.lastIndex;
}

/** The keys of a map, each with its value if one is written. */
export function pairsOf(text: string, { children }: YamlNode): [key: YamlNode, value?: YamlNode][] {
  const pairs: [YamlNode, YamlNode?][] = [];
  for (let at = 0; at < children.length; at++) {
    const key = children[at] as YamlNode;
    COLON.lastIndex = key.end;
    if (text[key.end] === ":" || COLON.test(text)) pairs.push([key, children[++at]]);
    // The library looks for one more key at the end of a document.
    else if (startOf(text, key) < key.end) pairs.push([key]);
  }
  return pairs;
}

export const isMergeKey = (text: string, key: YamlNode): boolean => key.value === "<<" && text[key.end - 1] === "<";

/** Reads one document as kubectl does. Only `withChildren` keeps the nodes below the root. Throws a `YamlFault`. */
export function readTree(text: string, { withChildren = false } = {}): YamlNode {
  const builder = new TreeBuilder(text, withChildren);
  const options: LoadOptions & { maxDepth: number } = {
    schema: KUBECTL_SCHEMA,
    // The later of two equal keys wins.
    json: true,
    // The library takes a level more to see whether a value is a key.
    maxDepth: READ_LIMITS.depth + 2,
    listener: (event, state) => builder.hear(event, state),
  };
  try {
    load(text, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const { reason, mark } = error as { reason: string; mark?: { position: number } };
    // A line that lacks its colon runs on into the next, where the library stops.
    const ranOn = /multiline key|^end of the stream/.test(reason) && typeof builder.last.value === "string";
    if (ranOn) throw new YamlFault(startOf(text, builder.last), NO_PAIR);
    const plainer = PLAINER.reduce((message, [pattern, words]) => message.replace(pattern, words), reason);
    throw new YamlFault(mark?.position ?? startOf(text, builder.last), plainer);
  }
  return builder.last;
}

const nodeAt = (from: number): YamlNode => ({ from, end: from, value: null, children: [], size: 1, height: 0 });

/** Follows the library from node to node, to note their places and to refuse what kubectl does. */
class TreeBuilder {
  /** The node that ended last. */
  last = nodeAt(0);
  private readonly open: YamlNode[] = [];
  private readonly anchored = new Map<Json, YamlNode>();
  private expansion = 0;

  constructor(
    private readonly text: string,
    private readonly withChildren: boolean,
  ) {}

  hear(event: EventType, state: State): void {
    if (event === "open") {
      this.open.push(nodeAt(state.position));
      return;
    }
    const { kind, result, anchor } = state as { kind: string | null; result: Json; anchor?: string | null };
    let node = this.open.pop() as YamlNode;
    const [first] = node.children;
    // The library reads a value as a key first, and keeps the result if no colon follows.
    if (first && first.value === result) {
      node = first;
    } else {
      node.value = result;
      node.end = state.position;
      if (kind === "scalar") this.endScalar(node);
      else if (kind !== null) this.endCollection(node);
      else if (result !== null) this.endAlias(node);
    }
    if (anchor) this.anchored.set(result, node);
    this.open.at(-1)?.children.push(node);
    this.last = node;
  }

  private endScalar(node: YamlNode): void {
    if (typeof node.value === "string") node.size += node.value.length;
    if (typeof node.value === "number" && !Number.isFinite(node.value)) {
      const written = this.text.slice(startOf(this.text, node), node.end).trim();
      this.refuse(node, `${written} is not a number that JSON can hold; quote it`);
    }
  }

  private endCollection(node: YamlNode): void {
    for (const child of node.children) {
      node.size += child.size;
      node.height = Math.max(node.height, child.height + 1);
    }
    if (node.height > READ_LIMITS.depth) this.refuse(node, TOO_DEEP);
    if (isJsonObject(node.value)) {
      const pairs = pairsOf(this.text, node);
      for (const [key] of pairs) if (typeof key.value === "object") this.refuse(key, "a key must be a string");
      if (pairs.some(([key]) => isMergeKey(this.text, key))) this.merge(node.value, pairs);
    }
    if (!this.withChildren) node.children = [];
  }

  /** In kubectl the later of two entries wins, also when it is a merge. Aliases already hold `map`, so it is changed. */
  private merge(map: JsonObject, pairs: readonly [YamlNode, YamlNode?][]): void {
    const entries = pairs.flatMap(([key, node]): [string, Json | undefined][] => {
      const value = node?.value ?? null;
      if (!isMergeKey(this.text, key)) return [[`${key.value as string}`, value]];
      const isWrittenList = Array.isArray(value) && this.text[startOf(this.text, node ?? key)] !== "*";
      const sources = isWrittenList ? value.toReversed() : [value];
      if (!sources.every(isJsonObject)) this.refuse(key, '"<<" needs a map or a list of maps');
      return sources.flatMap((source) => Object.entries(source));
    });
    for (const key of Object.keys(map)) delete map[key];
    Object.defineProperties(map, Object.getOwnPropertyDescriptors(Object.fromEntries(entries)));
  }

  /** An alias shares its anchor's value, so a bomb is found by counting and never built. */
  private endAlias(node: YamlNode): void {
    const target = this.anchored.get(node.value);
    if (!target && typeof node.value === "object") this.refuse(node, "this alias is inside its own anchor");
    if (target) Object.assign(node, { size: target.size, height: target.height, children: target.children });
    this.expansion += node.size;
    if (this.expansion > READ_LIMITS.aliasExpansion) {
      this.refuse(node, `aliases expand to more than ${inMebibytes(READ_LIMITS.aliasExpansion)}`);
    }
  }

  private refuse(node: YamlNode, problem: string): never {
    throw new YamlFault(startOf(this.text, node), problem);
  }
}
