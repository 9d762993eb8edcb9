import { parseAddress } from "../cel/libraries/ip.ts";
import { snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { EMPTY_TEXT, and, choose, constant, method, not, or } from "../terms/build.ts";
import { suggestName } from "../terms/names.ts";
import type { Term } from "../terms/term.ts";
import { contains, find, isEmpty, matches } from "../terms/text.ts";
import { written } from "../terms/written.ts";
import { refuse } from "./trace.ts";

// Kubernetes 1.30 has no ip() or cidr(), and later ones refuse forms that a Service or a NetworkPolicy may hold. So a
// network is read here as its *prefix*: "4" or "6", and then its fixed bits. It holds whatever starts with that.

const OCTET = String.raw`0*(25[0-5]|2[0-4]\d|1?\d?\d)`;
const GROUP = String.raw`0*[\da-f]{1,4}`;
const NETWORK = String.raw`^((${GROUP}(:${GROUP}){0,6})?::)?((${GROUP}:){0,7}(${GROUP}|${OCTET}([.]${OCTET}){3}))?(/0*\d{1,3})?$`;
const PADDED = String.raw`[./]0\d|(^|:)0\d+[.]|[\dA-Fa-f]{5}`;
/** How IPv6 writes an IPv4 address. */
const MAPPED = "^0{80}1{16}";
const ZEROS = "0".repeat(128);

const bitsOf = (groups: Node): Node => snippet`
  ${groups}.findAll('[^:]+').map(group, group.contains('.')
    ? group.split('.').map(octet, '%b'.format([256 + int(octet)]).substring(1)).join('')
    : ('000' + group).substring(size(group) - 1).split('')
        .map(digit, '%b'.format([16 + '0123456789abcdef'.indexOf(digit)]).substring(1)).join('')
  ).join('')`;

/** All the bits of the address, if it has the right number of them; otherwise "". */
const addressBits = (address: Node): Node => snippet`
  [${address}.split('::').map(half, ${bitsOf(snippet`half`)})].map(halves,
    size(halves) == 1 ? (size(halves[0]) == (${address}.contains(':') ? 128 : 32) ? halves[0] : '')
      : size(halves[0] + halves[1]) > 112 ? ''
      : halves[0] + ${ZEROS}.substring(size(halves[0] + halves[1])) + halves[1])[0]`;

/** Of an address or a network; "" for other text. */
function prefixOf(text: Term): Term {
  const prefix = written(
    { parts: method(find(method(text, "lowerAscii"), NETWORK), "split", constant("/")) },
    ({ parts }) => snippet`
      [${addressBits(snippet`${parts}[0]`)}].map(bits, [size(${parts}) == 1 ? size(bits) : int(${parts}[1])].map(length,
        bits == '' || length > size(bits) ? ''
          : size(bits) == 32 ? '4' + bits.substring(0, length)
          : length >= 96 && bits.matches(${MAPPED}) ? '4' + bits.substring(96, length)
          : '6' + bits.substring(0, length))[0])[0]`,
  );
  return choose(isEmpty(text), EMPTY_TEXT, suggestName(prefix, "prefix"));
}

function prefixOfLiteral(text: string): Term {
  const [, written = "", length] = /^([^/%]*)(?:\/(\d+))?$/.exec(text) ?? [];
  const address = parseAddress(written);
  if (typeof address === "string" || address.isMapped || Number(length) > address.width) {
    return refuse(`expected a network, got ${JSON.stringify(text)}`, 'Write one such as "10.0.0.0/8" or "fd00::/8".');
  }
  const bits = address.value.toString(2).padStart(address.width, "0");
  return constant((address.width === 32 ? "4" : "6") + bits.slice(0, Number(length ?? address.width)));
}

const prefixOfGiven = (network: Term | string): Term =>
  typeof network === "string" ? prefixOfLiteral(network) : prefixOf(network);

const holds = (outer: Term, inner: Term): Term => and(not(isEmpty(outer)), method(inner, "startsWith", outer));
const isWellFormed = (text: Term): Term => and(not(matches(text, PADDED)), not(isEmpty(prefixOf(text))));

export const isIp = (text: Term): Term => and(not(contains(text, "/")), isWellFormed(text));
export const isCidr = (text: Term): Term => and(contains(text, "/"), isWellFormed(text));
export const liesIn = (text: Term, network: Term | string): Term => holds(prefixOfGiven(network), prefixOf(text));
export const overlaps = (text: Term, network: Term | string): Term =>
  or(liesIn(text, network), holds(prefixOf(text), prefixOfGiven(network)));
