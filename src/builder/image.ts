import { EMPTY_TEXT, and, choose, constant, method, not, operator, or, size } from "../terms/build.ts";
import { suggestName } from "../terms/names.ts";
import type { Term } from "../terms/term.ts";
import { contains, cut, find, isEmpty, matches } from "../terms/text.ts";
import type { Str } from "./str.ts";

/** The parts of an image reference, with what a container runtime fills in. */
export interface Image {
  /** In lower case, with its port. "docker.io" if the reference names none. */
  readonly registry: Str;
  /** The path within the registry: "library/nginx" for `nginx`. */
  readonly repository: Str;
  /** `registry/repository`. */
  readonly name: Str;
  /** "latest" if there is neither a tag nor a digest. */
  readonly tag: Str;
  /** Such as "sha256:…", or "". */
  readonly digest: Str;
}

const HUB = "docker.io";
const HUB_ALIASES = ["", "index.docker.io", "registry-1.docker.io"];
const LONGEST_REPOSITORY = 255;

const LABEL = "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?";
const HOST = String.raw`(${LABEL}([.]${LABEL})*|\[[a-fA-F0-9:]+\])(:[0-9]+)?`;
const PATH = "[a-z0-9]+(([._/]|__|-+)[a-z0-9]+)*";
const DIGEST = "(sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128})";
const REFERENCE = String.raw`^(${HOST}/)?${PATH}(:\w[\w.-]{0,127})?(@${DIGEST})?$`;
const IMAGE_ID = "^[a-f0-9]{64}$";

export const isImage = (text: Term): Term =>
  and(
    matches(text, REFERENCE),
    not(matches(text, IMAGE_ID)),
    operator(size(imageParts(text).repository), "<=", constant(LONGEST_REPOSITORY)),
  );

/** Text that is no reference is cut at the same places, so that one with a placeholder for its tag has a registry. */
export function imageParts(text: Term): Record<keyof Image, Term> {
  // What precedes the first slash is a host only if it could not be the name of an account on Docker Hub.
  const hostAndSlash = find(text, "^(localhost|[^/]*[.:A-Z][^/]*)/");
  const host = suggestName(method(hostAndSlash, "replace", constant("/"), EMPTY_TEXT), "host");
  const isAmong = (hosts: readonly string[]): Term => operator(host, "in", constant(hosts));
  const rest = suggestName(choose(isEmpty(host), text, cut(text, "/")[1]), "reference");
  const path = suggestName(find(rest, "^[^:@]*"), "path");
  const [[, tag], [, digest]] = [cut(cut(rest, "@")[0], ":"), cut(text, "@")];

  const registry = choose(isAmong(HUB_ALIASES), constant(HUB), method(host, "lowerAscii"));
  const isOfficial = and(isAmong([HUB, ...HUB_ALIASES]), not(contains(path, "/")));
  const repository = choose(isOfficial, operator(constant("library/"), "+", path), path);
  const ifAny = (part: Term): Term => choose(isEmpty(text), EMPTY_TEXT, part);
  return {
    registry: ifAny(registry),
    repository: ifAny(repository),
    name: ifAny(operator(operator(registry, "+", constant("/")), "+", repository)),
    tag: choose(or(isEmpty(text), matches(text, "[:@][^/]*$")), tag, constant("latest")),
    digest,
  };
}
